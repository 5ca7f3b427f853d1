import csv
import gzip
import io
import json

import pytest

from attentionrank.errors import InputError
from attentionrank.files.documents import read_documents
from attentionrank.files.lists import read_phrases, read_synonyms
from attentionrank.files.records import BadRecord, Columns
from harness.owner import PUMP

CAFE = "The café serves crème brûlée, naïve “fusion” food; it’s good."
ROWS = [("1", CAFE), ("2", PUMP)]


def read(path):
    return [
        (r.id, r.reason if isinstance(r, BadRecord) else r.text)
        for r in read_documents([path], Columns())
    ]


def table(delimiter=",", header=("id", "text"), above=""):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator="\n").writerows(
        [header, ROWS[0], ("", ""), (), ROWS[1]]
    )
    return above + out.getvalue()


RECORDS = [{"id": int(id_), "text": text} for id_, text in ROWS]
CONTENTS = [
    ("a.csv", table()),
    ("a.csv", f"```csv\n{table()}```\n"),
    ("a.CSV", table(";", (" ID", "Text "), "Export of notes, May\n\n")),
    ("a.csv", table(";", above="sep=;\n")),
    ("a.tsv", table("\t")),
    ("a.jsonl", "\n\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS)),
    ("a.json", json.dumps(RECORDS, indent=2, ensure_ascii=False)),
    ("a.json", json.dumps({"documents": RECORDS}, ensure_ascii=False)),
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(("name", "content"), CONTENTS)
def test_files_as_people_save_them(tmp_path, name, content, encoding):
    for line_end in ("\n", "\r\n", "\r"):
        (tmp_path / name).write_bytes(content.replace("\n", line_end).encode(encoding))
        assert read(tmp_path / name) == ROWS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Тепловой насос обогревает дом зимой и экономит электричество.", "cp1251"),
        ("Pompa ciepła ogrzewa dom zimą i oszczędza prąd.", "cp1250"),
        ("ヒートポンプは冬に家を暖めます。電気代も節約できます。", "cp932"),
        ("Müller’s heat pump", "cp1252"),
        ("word " * 300_000 + "café", "utf-8"),
        ("a" + "é" * 600_000, "utf-8"),
    ],
    ids=lambda value: value[:6],
)
def test_code_pages_and_texts_longer_than_the_sample(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read(tmp_path / "a.txt")[0][1] == text


def test_folders_and_gzip(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "a.jsonl.gz").write_bytes(gzip.compress(CONTENTS[5][1].encode()))
    (tmp_path / "z.md").write_bytes(b"Two\r\nlines")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG")
    (tmp_path / ".hidden.txt").write_text("no")
    assert [text for _, text in read(tmp_path)] == [CAFE, PUMP, "Two\r\nlines"]


def test_pdf(tmp_path):
    from matplotlib.figure import Figure

    figure = Figure()
    figure.savefig(tmp_path / "scan.pdf")
    figure.text(0.1, 0.5, PUMP)
    figure.savefig(tmp_path / "a.pdf")
    assert read(tmp_path / "a.pdf")[0][1].strip() == PUMP
    assert "OCR" in read(tmp_path / "scan.pdf")[0][1]


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": \n{"text": "b"}', 2, "Not valid JSON"),
        ("a.jsonl", '{"text": \n{"text": "a"}\n{"text": "b"}', 1, "Not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n\n{"body": "x"}\n{"text": "b"}', 3, "--text-field"),
        ("a.jsonl", '{"text": "a"}\n{"text": 5}\n{"text": "b"}', 2, "not text"),
        ("a.csv", "id,text\n1,a\n2,x,y\n3,b", 3, "More cells"),
        ("a.csv", 'id,text\n1,a\n2,"x\n3,b\n', 3, "never closed"),
    ],
)
def test_one_bad_record_is_reported_with_its_line_and_loses_no_other(
    tmp_path, name, content, line, cause
):
    (tmp_path / name).write_text(content)
    found = read(tmp_path / name)
    assert [text for _, text in found if len(text) == 1] == ["a", "b"]
    assert [id_ for id_, text in found if cause in text] == [f"{tmp_path / name}:{line}"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"PK\x03\x04sheet", "Office"),
        ("a.txt", bytes(range(256)) * 4 + bytes(40), "not a text file"),
        ("a.txt.gz", gzip.compress(b"cut short" * 99, mtime=0)[:-12], "damaged"),
        ("a.csv", b"name,body\nx,y", "--text-field"),
        ("a.pdf", b"%PDF-1.4 nothing", "damaged"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in read(tmp_path / name)[0][1]


def test_lists(tmp_path):
    def saved(name, content):
        (tmp_path / name).write_bytes(content.encode("utf-16"))
        return tmp_path / name

    for name, content in (
        ("a.txt", "# mine\r\nheat pump\r\n\r\ncafé "),
        ("a.csv", "My list\nPhrase;Note\nheat pump;x\n;\ncafé;y"),
        ("a.csv", "```csv\ndf,Phrases\n3,heat pump\n4,café\n```"),
        ("a.json", '["heat pump", "café"]'),
    ):
        assert read_phrases(saved(name, content)) == ["heat pump", "café"]
    for name, content in (
        ("b.txt", "k8s, kube => Kubernetes"),
        ("b.csv", "synonym;tag\nk8s;Kubernetes\nkube;Kubernetes"),
        ("b.csv", "Tag,Synonym,Note\nKubernetes,k8s,checked\nKubernetes,kube,\0 é"),
        ("b.json", '{"k8s": "Kubernetes", "kube": "Kubernetes"}'),
    ):
        assert read_synonyms(saved(name, content)) == {"k8s": "Kubernetes", "kube": "Kubernetes"}
    with pytest.raises(InputError, match=r"b\.txt:2"):
        read_synonyms(saved("b.txt", "a => b\nlonely"))


def test_extract_prints_a_line_a_document_with_spans_into_its_fields(offline, tmp_path):
    record = {"key": 7, "title": "Heat pumps", "body": PUMP}
    (tmp_path / "a.jsonl").write_text(f'{json.dumps(record)}\nbroken\n{{"body": ""}}\n')
    outcome = offline.attempt(
        "extract", tmp_path, "--json", "--top", 1, "--text-field", "body", "--id-field", "key"
    )
    assert [(line["status"], len(line["keyphrases"])) for line in outcome.lines] == [
        ("tagged", 1),
        ("failed", 0),
        ("empty", 0),
    ]
    best = outcome.lines[0]["keyphrases"][0]
    assert (outcome.code, outcome.lines[0]["id"], best["spans"], best["title_spans"]) == (
        1,
        "7",
        [[4, 13]],
        [[0, 10]],
    )


def test_extract_reads_standard_input_and_names_a_missing_file(offline):
    assert "heat pump" in offline("extract", stdin=PUMP.encode("utf-16")).out
    assert (
        offline("extract", "--json", stdin=json.dumps({"id": "x", "text": PUMP}).encode()).json[
            "id"
        ]
        == "x"
    )
    assert "no file" in offline.refusal("extract", "nowhere.txt")


def test_output_carries_no_formula_escape_code_or_markup(offline):
    record = json.dumps({"id": "=CMD()\x1b[2J[bold]\x9b", "text": PUMP}).encode()
    rows = list(csv.reader(io.StringIO(offline("extract", "--csv", stdin=record).out)))
    assert rows[1][0].startswith("'=")
    shown = offline("extract", stdin=record).out
    assert "[bold]" in shown and "\x1b" not in shown and "\x9b" not in shown


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("front", ["---\ntitle: Loft\n---\n", '+++\ntitle = "Loft"\n+++\n'])
def test_front_matter_with_any_line_end(tmp_path, front, line_end):
    (tmp_path / "a.md").write_bytes((front + PUMP).replace("\n", line_end).encode())
    [record] = read_documents([tmp_path / "a.md"], Columns())
    assert (record.title, record.text) == ("Loft", PUMP)


def test_a_log_with_colour_codes_is_text(tmp_path):
    log = f"\x1b[1;32m{PUMP}\x1b[0m\n" * 3
    (tmp_path / "a.txt").write_text(log)
    assert read(tmp_path / "a.txt") == [(str(tmp_path / "a.txt"), log)]


def test_an_entry_that_reads_like_a_header_loses_none_above_it(tmp_path):
    (tmp_path / "a.csv").write_text("cookie\nsynonyms\nphrase\nnewsletter\n")
    assert read_phrases(tmp_path / "a.csv") == ["cookie", "synonyms", "phrase", "newsletter"]
    (tmp_path / "a.csv").write_text("k8s,kubernetes\nkeyword,tag\npv,solar\n")
    assert list(read_synonyms(tmp_path / "a.csv")) == ["k8s", "keyword", "pv"]
