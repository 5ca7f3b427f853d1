"""The texts are model-written."""

import subprocess
import sys

import pytest

from attentionrank import AttentionRankError, Document, Extractor, Rules
from attentionrank.text.languages import NAMES
from attentionrank.text.languages.detection import detect
from harness.languages import POLISH, TEXTS


@pytest.fixture(scope="module")
def polyglot():
    return Extractor(languages="auto")


def test_every_language_has_test_texts():
    assert TEXTS.keys() == NAMES.keys()


@pytest.mark.parametrize("code", TEXTS)
def test_inflections_share_a_tag_and_spans_point_into_the_text(polyglot, code):
    tag, texts = TEXTS[code]
    for text, result in zip(texts, polyglot.results(texts), strict=True):
        assert (result.status, result.language) == ("tagged", code)
        assert tag in [k.tag for k in result.keyphrases]
        assert all(k.text in [text[a:b] for a, b in k.spans] for k in result.keyphrases)


@pytest.mark.parametrize(
    ("tag", "text"),
    [
        (
            "erneuerbare energie",
            "Wir sprechen heute mit dem Minister über die erneuerbaren Energien.",
        ),
        ("neuronales netz", "Die Forscher arbeiten seit Jahren mit neuronalen Netzen."),
        ("elektrischer motor", "Das Boot fährt mit einem elektrischen Motor über den See."),
        ("openbaar vervoer", "De gemeente geeft meer geld aan het openbare vervoer in de stad."),
        ("voiture électrique", "Les voitures électriques se vendent bien dans les grandes villes."),
        ("eau potable", "Les habitants n'ont plus d'eau potable depuis la sécheresse."),
        ("energía renovable", "Las energías renovables crecen con rapidez en el sur del país."),
        ("eleição municipal", "As eleições municipais acontecem em outubro em todo o país."),
        ("banca centrale", "Le banche centrali hanno alzato ancora i tassi."),
        ("elektrische fiets", "Steeds meer mensen kopen elektrische fietsen voor hun werk."),
        ("система охлаждения", "Инженеры рассказали о системе охлаждения и показали чертежи."),
        ("нейронная сеть", "Мы обучаем нейронные сети и сравниваем их между собой."),
    ],
)
def test_a_tag_stays_grammatical(polyglot, tag, text):
    assert tag in [k.tag for k in polyglot.extract(text)]


@pytest.mark.parametrize(
    ("text", "person", "place"),
    [
        ("Merkels Besuch im Norden Deutschlands dauerte nur zwei Tage.", "Merkel", "Deutschland"),
        ("Kanzler Scholz besuchte gestern die Häfen Spaniens.", "Scholz", "Spanien"),
        ("Вчера мы говорили с Анной Ивановой о жизни в Нижнем Новгороде.", "Анна Иванова", "Нижний Новгород"),
        ("La ministre Claire Dubois est arrivée hier à Marseille.", "Claire Dubois", "Marseille"),
        ("El alcalde Pedro Navarro viajó ayer a Buenos Aires con su equipo.", "Pedro Navarro", "Buenos Aires"),
        ("Il sindaco Marco Bianchi è arrivato ieri a Torino per la fiera.", "Marco Bianchi", "Torino"),
        ("Minister Jan de Vries bracht gisteren een bezoek aan Rotterdam.", "Jan de Vries", "Rotterdam"),
        ("A ministra Ana Ribeiro chegou ontem ao Rio de Janeiro.", "Ana Ribeiro", "Rio de Janeiro"),
        ("作家王小明昨天在上海发表了演讲。", "王小明", "上海"),
        ("作家の山田太郎は昨日、京都で講演を行った。", "山田太郎", "京都"),
    ],
)  # fmt: skip
def test_names_come_in_their_base_form(polyglot, text, person, place):
    (result,) = polyglot.results([text])
    assert {name.label: name.type for name in result.names} == {person: "person", place: "place"}


@pytest.mark.parametrize(
    "text",
    [
        "Invoice",
        "kubectl rollout restart nginx ingress",
        "printr dosnt wrok, pls hlep asap",
        "Escherichia coli O157:H7 in vitro assay",
        "Café menu: crème brûlée, jalapeño dip",
        "Interview with José García in São Paulo",
        "ERROR: SEGMENTATION FAULT IN LIBSSL",
        "The word 東京 is the name of the capital of Japan.",
        "IKEA POÄNG armchair",
        "Nguyễn Thị Minh Khai joins sales team",
        "Printer error: 打印机无法连接到网络请检查设置. How do I fix it?",
        "Customer gets “Не удалось подключиться к серверу” at checkout",
    ],
)
def test_short_technical_or_misspelt_english_is_not_turned_away(text):
    assert detect(text) == detect(text, NAMES) == "en"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Стиральная машина Samsung EcoBubble Digital Inverter", "ru"),
        ("如何在 Kubernetes 中配置 Nginx Ingress Controller 的负载均衡", "zh"),
        ("DIE HEIZUNG IM LAGER IST WIEDER AUSGEFALLEN", "de"),
        ("Тепловий насос обігріває будинок узимку і заощаджує електроенергію.", "uk"),
        ("프린터 고장", "ko"),
    ],
)
def test_names_and_capitals_do_not_hide_a_language(text, code):
    assert detect(text, NAMES) == code


def test_a_text_that_leaves_doubt_gets_the_first_language(polyglot):
    german_first = Extractor(languages="de,auto")
    assert german_first.pipelines.keys() == polyglot.pipelines.keys()
    assert german_first.version != polyglot.version
    texts = ["Hotel Berlin", TEXTS["en"][1][0], TEXTS["de"][1][0]]
    assert [result.language for result in german_first.results(texts)] == ["de", "en", "de"]
    assert [result.language for result in polyglot.results(texts)] == ["en", "en", "de"]


def test_a_language_that_is_not_covered_is_skipped_with_its_reason(extractor, polyglot, caplog):
    french = TEXTS["fr"][1][0]
    for tagger, text, code in ((extractor, french, "fr"), (polyglot, POLISH, "pl")):
        (result,) = tagger.results([text])
        assert (result.status, result.reason, result.keyphrases) == (
            "skipped",
            f"language_{code}",
            [],
        )
    assert extractor.extract(TEXTS["it"][1][0]) == []
    assert "--languages auto" in caplog.text


def test_a_stated_or_fixed_language_needs_no_detection(polyglot):
    assert next(polyglot.results([Document(["Kindergarten"], "de-AT")])).language == "de"
    assert next(Extractor(language="de").results(["Kindergarten"])).language == "de"
    with pytest.raises(AttentionRankError, match="Cannot tag pl"):
        Extractor(languages="pl")


def test_english_keeps_its_own_model(extractor, polyglot):
    assert all(polyglot.extract(text) == extractor.extract(text) for text in TEXTS["en"][1])


def test_an_english_user_loads_no_other_language():
    code = (
        f"import sys, attentionrank; attentionrank.Extractor().extract({TEXTS['en'][1][0]!r});"
        "print({'fugashi', 'rjieba', 'pymorphy3', 'py3langid'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_df_is_counted_for_each_language(polyglot):
    stats = polyglot.corpus_stats(TEXTS["de"][1] + TEXTS["nl"][1][:2])
    assert {code: counted.documents for code, counted in stats.by_language.items()} == {
        "de": 3,
        "nl": 2,
    }
    assert stats.by_language["de"].counts["wärmepumpe"] == 3


@pytest.mark.parametrize("code", TEXTS)
def test_the_owners_lists_hold_in_every_language(code):
    tag, texts = TEXTS[code]

    def tags(**rules):
        found = Extractor(language=code, rules=Rules(**rules)).extract_many(texts)
        return [[k.tag for k in keyphrases] for keyphrases in found]

    assert tags(vocabulary=[tag]) == [[tag]] * 3
    assert all(found and tag not in found for found in tags(block=[tag]))
    assert all("other" in found for found in tags(synonyms={tag: "other"}))


def test_a_list_may_hold_an_inflected_phrase():
    rules = Rules(block=["pompes à chaleur", "Wärmepumpen", "тепловые насосы"])
    for code in ("fr", "de", "ru"):
        tag, texts = TEXTS[code]
        assert tag not in [k.tag for k in Extractor(language=code, rules=rules).extract(texts[0])]


def test_the_multilingual_head_agrees_on_both_back_ends(polyglot):
    reference = Extractor(languages="fr,ru", backend="torch", device="cpu")
    for text in (TEXTS["fr"][1][0], TEXTS["ru"][1][0]):
        assert {k.tag for k in reference.extract(text)} == {k.tag for k in polyglot.extract(text)}
