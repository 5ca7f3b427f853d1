"""Files as people save them. The samples are model-written."""

import base64
import json
from pathlib import Path

import docx
import pytest

from attentionrank.errors import InputError
from attentionrank.files.documents import read_documents, read_piped
from attentionrank.files.lists import read_phrases, read_synonyms, read_vocabulary
from attentionrank.files.records import BadRecord, Columns
from harness.owner import PUMP

SAMPLES = Path(__file__).parent / "samples"


def records(name):
    return list(read_documents([SAMPLES / name], Columns()))


@pytest.mark.parametrize("kind", ["base64", "multipart", "quoted-printable"])
def test_a_mail_is_its_subject_and_decoded_body(kind):
    (mail,) = records(f"mail-{kind}.eml")
    assert mail.title and "=?" not in mail.title and "heat pump" in mail.text
    assert not {"=", "<", ":"} & set(mail.text)


@pytest.mark.parametrize(
    ("charset", "codec", "text"),
    [
        ("windows-874", "cp874", "สวัสดี"),
        ("iso-8859-8-i", "iso8859-8", "שלום"),
        ("x-gbk", "gbk", "热泵"),
        ("GB2312", "gb18030", "朱镕基𠮷"),
        ("windows-31j", "cp932", "髙橋"),
        ("shift_jis", "cp932", "①髙橋"),
        ("iso-8859-1", "cp1252", "“5 €”"),
        ("iso-2022-kr", "iso2022_kr", "안녕"),
        ("utf-16", "utf-16", "Grüße"),
    ],
)
def test_mail_in_the_charsets_that_mailers_name(tmp_path, charset, codec, text):
    encoded = base64.b64encode(text.encode(codec)).decode()
    (tmp_path / "a.eml").write_text(
        f"Subject: Re: =?{charset}?B?{encoded}?=\nContent-Type: text/plain; charset={charset}\n"
        f"Content-Transfer-Encoding: base64\n\n{encoded}\n"
    )
    (mail,) = records(tmp_path / "a.eml")
    assert (mail.title, mail.text) == (f"Re: {text}", text)


def test_a_word_text_box_is_read_once_and_apart(tmp_path):
    box = "<w:txbxContent><w:p><w:r><w:t>Boxed</w:t></w:r></w:p><w:p><w:r><w:t>note</w:t></w:r></w:p></w:txbxContent>"
    document = docx.Document()
    paragraph = document.add_paragraph("Before ")
    paragraph.add_run().element.append(
        docx.oxml.parse_xml(
            f"<mc:AlternateContent {docx.oxml.ns.nsdecls('w')} "
            'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">'
            f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
        )
    )
    paragraph.add_run("and after.")
    document.save(tmp_path / "a.docx")
    assert records(tmp_path / "a.docx")[0].text == "Before and after.\n\nBoxed\n\nnote"


@pytest.mark.parametrize("line_end", [b"\r", b"\r\n", b"  \n"])
@pytest.mark.parametrize("name", ["mail-quoted-printable.eml", "two.mbox"])
def test_mail_with_other_line_ends(tmp_path, name, line_end):
    (tmp_path / name).write_bytes(line_end.join((SAMPLES / name).read_bytes().splitlines()))
    assert [mail.text for mail in records(tmp_path / name)] == [mail.text for mail in records(name)]


@pytest.mark.parametrize("name", ["elasticdump.json", "bulk.ndjson", "search-response.json"])
def test_the_engines_own_files_keep_ids_and_titles(name):
    with (SAMPLES / name).open("rb") as pipe:
        assert list(read_piped(pipe, Columns())) == records(name)
    assert [(r.id, bool(r.title), bool(r.text)) for r in records(name)] == [
        ("doc0", True, True),
        ("doc1", True, True),
    ]


@pytest.mark.parametrize(
    "name", ["two.mbox", "api-page.json", "export.xlsx", "table.txt", "mongo.json"]
)
def test_two_documents(name):
    first, second = records(name)
    assert "heat pump" in first.text and "heat pump" not in second.text
    assert second.text and (name == "api-page.json" or (first.title and second.title))


def test_one_document():
    (post,), (report,) = records("post.md"), records("report.docx")
    assert (post.title, post.text) == (
        "Loft insulation",
        "A heat pump warms the house in winter.\n",
    )
    assert "heat pump" in report.text and "<" not in report.text


@pytest.mark.parametrize(
    ("name", "cause"), [("records.xml", "XML"), ("note.rtf", "RTF"), ("header-only.csv", "no rows")]
)
def test_a_refusal_names_the_cause(name, cause):
    (refused,) = records(name)
    assert isinstance(refused, BadRecord) and cause in refused.reason


def test_block_lists():
    assert read_phrases(SAMPLES / "block-commas.txt") == ["press release", "barn roof", "heat pump"]
    assert read_phrases(SAMPLES / "block-inline-comment.txt") == ["press release", "barn roof"]
    assert read_phrases(SAMPLES / "block-one-column.csv") == [
        "cookie",
        "newsletter",
        "terms",
        "privacy policy",
    ]


def test_synonyms():
    assert read_synonyms(SAMPLES / "syn-solr.txt") == {
        "k8s": "kubernetes",
        "kube": "kubernetes",
        "photovoltaic panel": "solar panel",
    }
    assert read_synonyms(SAMPLES / "syn-inline-comment.txt") == {"k8s": "kubernetes"}
    with pytest.raises(InputError, match=r"syn-empty-target\.txt:1"):
        read_synonyms(SAMPLES / "syn-empty-target.txt")


def test_entries_stay_as_written(tmp_path):
    (tmp_path / "a.txt").write_text("Acme\xa0*\n* Ltd\nC#\nDiabetes, type 2\n")
    assert read_vocabulary(tmp_path / "a.txt") == ["Acme *", "* Ltd", "C#", "Diabetes, type 2"]
    assert read_phrases(tmp_path / "a.txt")[:3] == ["Acme *", "* Ltd", "C#"]
    (tmp_path / "a.csv").write_text("K8s,Kubernetes\n")
    assert read_synonyms(tmp_path / "a.csv") == {"K8s": "Kubernetes"}


def test_the_owner_can_name_the_encoding(offline, tmp_path):
    (tmp_path / "a.txt").write_bytes("The Škoda factory builds a heat pump.".encode("iso8859-2"))
    line = offline("extract", tmp_path / "a.txt", "--encoding", "iso8859-2", "--json").json
    assert any("Škoda" in keyphrase["text"] for keyphrase in line["keyphrases"])
    assert "--encoding" in offline.refusal("extract", tmp_path / "a.txt", "--encoding", "rot13")


@pytest.mark.parametrize("command", ["extract", "explain", "evaluate", "load"])
def test_a_bad_record_gives_exit_status_1(command, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [
        json.dumps({"text": f"{PUMP} Week {n}.", "keyphrases": ["heat pump"]}) for n in range(25)
    ]
    Path("a.jsonl").write_text("\n".join([rows[0], "{broken", *rows[1:]]))
    if command == "load":
        outcome = request.getfixturevalue("idle").attempt(
            command, request.getfixturevalue("index"), "a.jsonl"
        )
    else:
        outcome = request.getfixturevalue("offline").attempt(command, "a.jsonl")
    assert outcome.code == 1 and "a.jsonl:2: Not valid JSON" in outcome.err
    assert outcome.out and "Error" not in outcome.err
