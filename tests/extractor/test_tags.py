"""One idea, one bucket; and dirty text. The texts are model-written."""

import pytest

from attentionrank import Document, Rules
from attentionrank.extractor import Extractor
from harness.owner import SAMPLE


@pytest.fixture
def tags(extractor):
    return lambda text, top=10: [keyphrase.tag for keyphrase in extractor.extract(text, top)]


@pytest.mark.parametrize(
    ("tag", "spellings"),
    [
        (
            "water tank",
            [
                "water tanks",
                "Water Tanks",
                "WATER TANKS",
                "water-tank",
                "water\xa0tank",
                "ｗａｔｅｒ tank",
            ],
        ),
        (
            "roof mounted antenna",
            ["roof-mounted antennas", "roof mounted antenna", "roof‑mounted antenna"],
        ),
        ("café menu", ["café menus", "cafe\u0301 menu", "CAFÉ MENU"]),
        ("parkinson disease", ["Parkinson's disease", "Parkinson’s disease", "Parkinson disease"]),
        ("risk analysis", ["risk analyses", "risk analysis"]),
        ("field mouse", ["field mice"]),
        ("kitchen knife", ["kitchen knives"]),
        ("privacy policy", ["privacy policies"]),
        ("school bus", ["school buses", "school bus"]),
        ("blockchain", ["blockchains"]),
        ("audit log", ["audit logs"]),
        ("steel pan", ["steel pans"]),
        ("autoencoder", ["autoencoders"]),
        ("k8s", ["K8s", "k8s", "K8S"]),
        ("mp3", ["MP3s", "MP3"]),
        ("gpu", ["GPUs", "gpus", "GPU"]),
        ("x-ray scanner", ["X-ray scanners", "x ray scanner"]),
        ("non-profit bank", ["non-profit banks", "non profit bank"]),
        (
            "filter cartridge",
            [
                "ﬁlter cartridge",
                "filter car\xadtridges",
                "filter cart-\nridge",
                "filter cart-\r\n  ridges",
            ],
        ),
    ],
)
def test_all_spellings_share_one_tag(tags, tag, spellings):
    for spelling in spellings:
        assert tag in tags(f"We wrote about the {spelling} in spring."), spelling


@pytest.mark.parametrize(
    "word",
    [
        "United Nations",
        "Kubernetes",
        "economics",
        "diabetes",
        "Athens",
        "Texas",
        "Redis",
        "news",
        "species",
        "Los Angeles",
        "Windows",
        "H1N1",
        "COVID-19",
        "IL-10",
        "P&G",
        "C#",
        "C++",
        "ASP.NET",
        ".NET",
        "Vue.js",
        "TCP/IP",
        "5G",
        "CO2",
        "Wi-Fi",
    ],
)
def test_names_and_words_that_look_plural_stay_whole(tags, word):
    assert word.lower() in tags(f"This guide is about {word}. Many readers ask about {word}.")


@pytest.mark.parametrize(
    ("text", "long_form", "acronym"),
    [
        (
            "A content delivery network (CDN) caches files. CDNs are cheap, and a CDN is fast.",
            "content delivery network",
            "cdn",
        ),
        (
            "The WHO (World Health Organization) met today. The WHO wants vaccines.",
            "world health organization",
            "who",
        ),
        (
            "We measure quality of service (QoS) on links. QoS drops at night.",
            "quality of service",
            "qos",
        ),
        (
            "Support vector machines (SVMs) separate classes. An SVM needs a kernel.",
            "support vector machine",
            "svm",
        ),
        (
            "Deoxyribonucleic acid (DNA) stores genes. DNA is stable.",
            "deoxyribonucleic acid",
            "dna",
        ),
    ],
)
def test_a_defined_acronym_joins_its_long_form(tags, text, long_form, acronym):
    assert long_form in tags(text)
    assert acronym not in tags(text)


def test_brackets_that_define_nothing_join_nothing(tags):
    assert {"nasa", "rocket engine"} <= set(
        tags("They tested a rocket engine (NASA) in the desert.")
    )


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Gas-fired kilns are costly. A gas-fired kiln needs a chimney. The kiln is old.", "kiln"),
        ("The data base is slow. The database needs care.", "base"),
        ("Service quality matters. We track the quality of service daily.", "quality"),
        ("The wind turbine stopped. " * 50, "turbine"),
    ],
)
def test_the_list_holds_no_near_duplicates(tags, text, word):
    assert sum(word in tag for tag in tags(text)) == 1


def test_a_widely_used_phrase_stands_beside_its_parent(extractor):
    text = "We train a deep neural network model on birdsong."
    stats = extractor.corpus_stats(row["text"] for row in SAMPLE)
    assert "neural network" not in [k.tag for k in extractor.extract(text)]
    assert {"neural network", "deep neural network model"} <= {
        k.tag for k in extractor.extract(text, stats=stats)
    }


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "…?!",
        "And so forth.",
        "It is what it is.",
        "12 34",
        "ok thanks",
        "<p></p>",
        "\ud800",
    ],
)
def test_a_text_that_says_nothing_gets_no_tags(tags, text):
    assert tags(text) == []


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("<body><nav><ul><li>Member login</li></ul></nav><h1>Tea kettles</h1><p>Lime <b>scale</b>&nbsp;forms.</p><script>if (a<b) track()</script><footer>Cookie policy</footer>", "tea kettle", ["login", "track", "cookie", "nbsp", "kettle lime"]),
        ('<div class="navbar"><div>Shoe sale</div>Gift cards</div><td>Garden hose</td><td>Brass nozzle</td><!-- draft memo -->', "garden hose", ["shoe", "gift", "hose brass", "memo"]),
        ("<p title='a > b'>The caf&eacute; menu\nboard is new.</p><style>p{margin:0}", "café menu board", ["margin", "title"]),
        ("If x < 3 and y > 4 the pressure valve opens.", "pressure valve", []),
        ("---\nlayout: post\n---\n# Bicycle chains\nOil the **rear derailleur**, see [this](http://a.example/gears).\n\n```python\nimport widget\n```\n\n    total = spam(eggs);\n\nRun `make(all=1)`.", "rear derailleur", ["layout", "widget", "spam", "gears", "make", "chain oil"]),
        ("Hi Dana,\n\nThe coffee grinder stops at random.\n\nBest regards,\nSam Example\nSales Manager\nExample Widgets", "coffee grinder", ["dana", "manager", "regard", "widget"]),
        ("The badge reader is broken.\n\n-----Original Message-----\nFrom: desk\nSubject: Lunch menu\n\nThe canteen serves soup.", "badge reader", ["lunch", "canteen", "message"]),
        ("On Friday, the desk wrote:\n> Did the toner cartridge arrive?\n\nNo, and the paper tray is cracked.", "paper tray", ["toner", "friday"]),
        ("The pump has a wall-\nmounted bracket.", "wall mounted bracket", ["wallmounted"]),
        ("STORM DAMAGE CLOSES THE COAST ROAD. DRIVERS MUST USE THE TUNNEL.", "coast road", []),
        ("New Bus Lanes Ease Traffic In The Old Town", "old town", []),
        ("hey i cant find my boarding passes pls help", "boarding pass", ["cant", "pls", "hey"]),
        ("The fax machine jams on glossy paper.", "fax machine", ["jam"]),
        ("Shopping list\napple juice\ncat food", "cat food", ["juice cat"]),
        ("We fixed the roof.Solar panels came next.", "solar panel", ["roof."]),
        ("A \x1b[31mfire alarm\x1b[0m is broken.", "fire alarm", ["31m"]),
    ],
)  # fmt: skip
def test_dirty_text(extractor, text, wanted, unwanted):
    found = {keyphrase.tag: keyphrase for keyphrase in extractor.extract(text)}
    assert wanted in found
    likely = [tag for tag in found if found[tag].score >= 0.5]
    assert not [tag for tag in likely for part in unwanted if part in tag]
    start, end = found[wanted].spans[0]
    assert text[start].lower() == wanted[0] and text[start:end] == found[wanted].text


@pytest.mark.parametrize(
    "secret",
    ["jo.bloggs@example.org", "https://example.org/reset?user=jo", "www.example.org", "example.org/jo", "intranet.example.com", "+44 20 7946 0958", "(202) 555-0143", "5500-0000-0000-0004", "GB82WEST12345698765432", "123e4567-e89b-12d3-a456-426614174000", "9fceb02d0ae598e95dc970b74767f19372d61af8", "9fceb02", "sk_live_51HxAbCdEfGh", "AKIAIOSFODNN7EXAMPLE", "INV-2024-0042", "TKT-88213", "ORD99812", "192.0.2.17", "/var/lib/jo/notes", "password: hunter2", "xQzRtPlmNvBkWsYd", "@jobloggs"],
)  # fmt: skip
def test_addresses_numbers_and_keys_never_become_tags(tags, secret):
    found = set(tags(f"The broken toaster came back, see {secret} for the refund."))
    assert found in ({"broken toaster", "refund"}, {"toaster", "refund"})


TEXT = "Our k8s clusters host the billing service. The billing service stores invoices in a relational database. War and peace rage on."


def ruled(**rules):
    return [keyphrase.tag for keyphrase in Extractor(rules=Rules(**rules)).extract(TEXT)]


def test_the_owners_lists():
    assert "billing service" in ruled()
    assert not [tag for tag in ruled(block=["Billing-Services"]) if "billing" in tag]
    assert "kubernetes" in ruled(synonyms={"K8s cluster": "Kubernetes"})
    assert (
        ruled(synonyms={"invoice": "finance", "billing services": "Finance"}).count("finance") == 1
    )
    assert set(ruled(vocabulary=["Database", "war and peace", "invoice", "tractor"])) == {
        "database",
        "war and peace",
        "invoice",
    }
    assert ruled(vocabulary=["storage"], synonyms={"relational database": "storage"}) == ["storage"]
    preferred = ruled(vocabulary=["invoice"], vocabulary_mode="prefer")
    assert preferred[0] == "invoice" and "billing service" in preferred


def test_length_score_and_grammar():
    assert "billing service" in ruled(min_words=2)
    assert all(" " in tag for tag in ruled(min_words=2))
    assert "invoice" in ruled(max_words=1) and not [tag for tag in ruled(max_words=1) if " " in tag]
    assert "database" in ruled(max_words=1)
    assert 0 < len(ruled(min_score=0.5)) < len(ruled())
    assert set(ruled(grammar="NP: {<JJ><NN>}")) == {"relational database"}


def test_diversity_spreads_the_list():
    text = "Solar panels, solar roofs and solar farms need solar inverters. They also need land and cables."
    plain, spread = (
        [k.tag for k in Extractor(rules=Rules(diversity=d)).extract(text, 4)] for d in (0, 1)
    )
    assert sum("solar" in tag for tag in spread) < sum("solar" in tag for tag in plain)


def test_each_rule_is_part_of_the_version():
    changes = [
        {},
        {"block": ["a"]},
        {"synonyms": {"a": "b"}},
        {"vocabulary": ["a"]},
        {"vocabulary_mode": "prefer"},
    ]
    changes += [
        {"min_words": 2},
        {"max_words": 2},
        {"min_score": 0.1},
        {"diversity": 0.1},
        {"grammar": "{<NN>}"},
        {"max_df": 0.9},
        {"drop_names": ["person"]},
    ]
    assert len({Extractor(rules=Rules(**change)).version for change in changes}) == len(changes)


@pytest.mark.parametrize(
    "rules",
    [
        {"block": "word"},
        {"min_words": 4, "max_words": 2},
        {"diversity": 2},
        {"max_df": 40},
        {"drop_names": "person"},
        {"drop_names": ["animal"]},
        {"grammar": "<NN"},
        {"grammar": "{<NN>(}"},
    ],
)
def test_bad_rules_are_refused(rules):
    with pytest.raises(ValueError, match=r"\.$"):
        Extractor(rules=Rules(**rules))


def test_markup_in_one_passage_cannot_swallow_the_next(tags):
    assert "rye flour" in tags(Document(["<p>Intro</p><script>", "We bake with rye flour."]))
