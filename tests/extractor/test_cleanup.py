"""Clean-up removes syntax, and only lowers what it guesses. The texts are model-written."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from attentionrank import Document
from attentionrank.text.prose import cleaned, full_weight_text, split
from attentionrank.text.token_filter import looks_like_a_word

PROSE = [
    "The grain dryer overheats after an hour.",
    "Our secret: smoked paprika in every stew.",
    "Thanks to the new culvert, the lane stays dry.",
    "Put the <style> block before the fonts.",
    "Pass the secret MI6 files and the token YouTube fee.",
    "Der Kühlraum verliert nachts an Kälte.",
    "Насос снова шумит по ночам.",
    "仓库的卷帘门打不开。",
    "Skills: Welding,Plumbing,Carpentry,Roofing,Plastering,Bricklaying,Tiling",
]
WRAPPINGS = [
    "<p>%s</p>", '<div hidden id="menu" aria-hidden="true">%s</div>', "<nav>%s</nav>", "<pre>%s</pre>",
    "<footer><aside>%s</aside></footer>", "<v Ana Costa>%s</v>", "[quote=Ana]%s[/quote]",
    '[shop_row gap="2"]%s[/shop_row]', "{color:#123456}%s{color}", "{panel:title=A|b=c}\n%s\n{panel}",
    "{%% if page %%}%s{%% endif %%}", "{{ user.name }} %s", ".. note::\n   %s", ":wave: %s :fire:",
    "```\n%s\n```", "{noformat}\n%s\n{noformat}", "## %s", "h2. %s", "> %s", "Type <!-- first. %s",
    "7\n00:00:01,000 --> 00:00:02,000\n%s", "[09:15] Ana Costa: %s", "OSLO (Reuters) - %s",
    "Hi Ana,\n\n%s\n\nKind regards,\nBo Lind\nLind Ltd", "Thanks,\n%s", "Notes\n--\n%s",
    "It broke again today.\n\n-----Original Message-----\nFrom: a@example.org\nSent: 1 May 2024 10:00\n\n%s",
    "On 1 May 2024 at 10:00, Bo <bo@example.org> wrote:\n%s", "From: Bergen\nDate: 1 May\n%s",
    "%s\n\nThis email is confidential and intended only for its addressee.",
    "%s\n    at org.acme.Pump.start(Pump.java:12)", "See https://example.org/a %s",
]  # fmt: skip


def read(*passages):
    return split(cleaned(Document(passages)))


def full_weight(*passages):
    return full_weight_text(cleaned(Document(passages)))


@settings(max_examples=400, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(PROSE), st.lists(st.sampled_from(WRAPPINGS), max_size=3)), min_size=1, max_size=3))  # fmt: skip
def test_every_word_of_wrapped_prose_is_read_in_its_place(parts):
    pieces = []
    for piece, wrappings in parts:
        for wrapping in wrappings:
            piece = wrapping % piece
        pieces.append(piece)
    text = "\n\n".join(pieces)
    prose = read(text)
    found = iter(text[slice(*prose.span(n, n + 1))] for n in range(len(prose.words)))
    wanted = [word for sentence, _ in parts for word in re.findall(r"(?<!<)\b\w+", sentence)]
    assert all(word in found for word in wanted), text


@pytest.mark.parametrize(
    ("own", "guessed"),
    [
        ("The kiln door is warped.\n\n", "Best wishes,\nAda Moreno\nHead of Ceramics\n+1 202 555 0100"),
        ("Сломался сканер на кассе.\n\n", "С уважением,\nПётр Волков\nООО «Луч»"),
        ("The kiln door is warped.\n\n", "If you are not the intended recipient of this message, please delete it and tell the sender."),
        ("The kiln door is warped.\n\n", "From: Ada Moreno\nSent: Friday, May 2, 2025 4:10 PM\nTo: Studio\nSubject: Glaze order\n\nThe glaze came."),
        ("Le four ne chauffe plus du tout.\n\n", "Le 2 mai 2025 à 16:10, Ada <ada@example.org> a écrit :\n> La livraison est arrivée."),
        ("The kiln log is empty.\n", "    at org.acme.Kiln.read(Kiln.java:40)"),
        ("<p>The kiln door is warped.</p>", '<a href="/">Start</a> <a href="/a">Offers</a> <a href="/b">Stores</a>'),
    ],
)  # fmt: skip
def test_what_follows_the_writers_own_words_is_lowered(own, guessed):
    prose, alone = read(own + guessed), read(own)
    kept = [word for n, word in enumerate(prose.words) if n not in prose.lowered and word.isalpha()]
    assert kept == [word for word in alone.words if word.isalpha()]
    assert prose.weight(0) == 1 > prose.weight(max(prose.lowered))


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Caller: The kiln is cold.\nDesk: Is it on?\nCaller: Yes.\nDesk: Try the fuse.", "Caller"),
        ("2/5/25, 16:10 - Ada Moreno: the kiln is cold\n2/5/25, 16:11 - Bo: again?", "Moreno"),
        ("Ada Moreno  4:10 PM\nThe kiln is cold again.", "Moreno"),
        ("LEEDS, May 2 (Reuters) - The kiln went cold for the first time in a century.", "LEEDS"),
    ],
)
def test_speakers_and_datelines_are_lowered(text, label):
    assert label in read(text).words
    assert label not in full_weight(text) and "kiln" in full_weight(text)


@pytest.mark.parametrize(
    "text",
    [
        "FYI\n\n-----Original Message-----\nFrom: a@example.org\nSent: 2 May 2025 16:10\n\nThe kiln is cold.",
        "The studio needs help today.\n\nBegin forwarded message:\n\n> From: a@example.org\n>\n> The kiln is cold.",
        "Your seat is booked for you.\nFrom: Leeds\nTo: York\nDate: 2 May\n\nThe kiln tour starts at noon.",
        "The fire was no surprise.\n\nOn 2 May 2025 at 16:10, the foreman wrote:\nThe kiln is cracked.",
        "We need these by Friday.\n\nThanks\n\nClay bags\nSpare kiln shelves",
        '<section id="menu" hidden><p>Pizza from the kiln</p></section><p>Open daily</p>',
        "<nav>Tours of the kiln</nav>",
    ],
)
def test_without_evidence_or_other_text_words_keep_their_weight(text):
    assert "kiln" in full_weight(text)


def test_code_and_menus_give_no_tags_and_a_signature_no_likely_ones(extractor):
    text = (
        "<nav>Member area</nav>The kiln controller crashes.\n```\nint total = count(shelves);\n```\n"
        "   at Acme.Kiln.Read(String sensorName)\n\nKind regards,\nAda Moreno\nStudio Manager"
    )
    scores = {keyphrase.tag: keyphrase.score for keyphrase in extractor.extract(text)}
    assert [tag for tag in scores if scores[tag] >= 0.5] in (["kiln controller"], [])
    assert next(iter(scores)) == "kiln controller" and "studio manager" in scores
    assert not re.search("member|total|sensor", " ".join(scores))


def test_a_name_that_stands_only_in_a_dateline_is_not_written(extractor):
    text = "NAIROBI (Reuters) - Tea prices rose in Kenya after a long drought in the highlands."
    (result,) = extractor.results([text])
    assert [name.label for name in result.names] == ["Kenya"]


@pytest.mark.parametrize(
    "term",
    ["WH-1000XM5", "802.11ax", "401(k)", "1,4-dioxane", "System.Net.Http", "RegexOptions", "KDL-55W805C", "SARS-CoV-2", "benzo[a]pyrene", "X509Certificate2", "std::vector", "max_connections", "CVE-2021-44228"],
)  # fmt: skip
def test_a_term_keeps_its_form(extractor, term):
    for written in (term, f"`{term}`"):
        text = f"This guide is about {written}. Many readers ask about {written}."
        assert term.lower() in [keyphrase.tag for keyphrase in extractor.extract(text)]


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("The guest password: sunflower", "sunflower"),
        ('It has {"client_secret": "letmein"} inside.', "letmein"),
        ("The password was reset to Blue-Heron7 today.", "Heron"),
        ("Mon mot de passe : tournesol", "tournesol"),
        ("Мой пароль: ромашка", "ромашка"),
        ("My password is sunflower. The page is blank.", "sunflower"),
        ("It fails with DB_PASS=tigerlily set.", "tigerlily"),
        ("It fails. pw: Tr0ub4dor", "Tr0ub"),
        ('Run `login --password "brown otter"` first.', "otter"),
        ("Use wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY for it.", "K7MDENG"),
        ("The licence XK7QP-9MWT2-HB4RD-C8VYN fails.", "XK7QP"),
        ("The laptop has 3C:22:FB:9A:1D:E7 now.", "FB"),
        ("Pay to DE89 3704 0044 0532 0130 00 soon.", "DE89"),
        ("请发邮件至 kontakt@example.org 申请。", "kontakt"),
        ("Open postgres://admin:opensesame@db.example/shop now.", "opensesame"),
    ],
)
def test_a_secret_is_no_word_of_the_text(text, secret):
    assert not [word for word in read(text).words if secret in word and looks_like_a_word(word)]


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Djokovic, Alcaraz reach the final in Paris", {"Djokovic", "Alcaraz"}),
        ("Scorers: Kane, Musiala. The match ended late.", {"Kane", "Musiala"}),
        ("Patient: Lindqvist, Maria. Admitted on Monday.", {"Maria Lindqvist"}),
        ("Lady Gaga met King Charles and Sir Elton John.", {"Lady Gaga", "King Charles", "Elton John"}),
    ],
)  # fmt: skip
def test_a_comma_parts_two_people_and_a_rank_stays_with_a_single_name(extractor, text, people):
    (result,) = extractor.results([text])
    assert {name.label for name in result.names if name.type == "person"} == people


@pytest.mark.parametrize(
    "mark",
    ["{panel:title=%s}", "[note: %s]", "{{%s}}", "[[File:a.jpg|thumb|%s]]", '{{< figure caption="%s" >}}', "`%s (default)`"],
)  # fmt: skip
def test_two_words_in_a_mark_are_read(mark):
    assert "Kiln shelf" in " ".join(read(f"It broke. {mark % 'Kiln shelf'} We need one.").words)


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Set `pool_size = 20` and restart.", "pool_size"),
        ("My password is wrong.", "password"),
        ("The cause of the impasse: tariffs.", "impasse: tariffs"),
        ("The password is required for the console.", "password"),
    ],
)
def test_a_value_goes_and_what_it_is_about_stays(text, word):
    assert word in full_weight(text)


def test_joining_a_chat_is_lowered():
    log = "[09:14] <bo> the kiln is cold\n[09:15] * ada has joined #studio\n[09:16] *** li quit (timeout)"
    assert full_weight(log).split() == ["the", "kiln", "is", "cold"]


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("The Boeing 777-300ER landed in Oslo.", "boeing 777-300er"),
        ("Ryanair flies the Boeing 737-800.", "boeing 737-800"),
        ("My Sony MDR-7506 is broken.", "sony mdr-7506"),
        ("The switch supports 1000BASE-T.", "1000base-t"),
        ("The System.Net.Http package fails, and the System.Net.Http tests hang.", "system.net.http"),
    ],
)  # fmt: skip
def test_a_term_is_a_tag_among_other_words(extractor, text, term):
    assert term in [keyphrase.tag for keyphrase in extractor.extract(text)]


def test_a_ticket_is_neither_tag_nor_name(extractor):
    (result,) = extractor.results(["PROJ-1234: The export fails since Monday, see OPS-4312."])
    assert [keyphrase.tag for keyphrase in result.keyphrases] == ["export"] and not result.names


@pytest.mark.parametrize(
    ("text", "person"),
    [
        ("Judge Judy has a new show. Viewers love Judge Judy.", "Judge Judy"),
        ("Dear Judy, the kiln is cold.\n\nDear Judy, it is warm again.", "Judy"),
        ("Coach Maria left early. Later Maria came back.", "Maria"),
    ],
)
def test_a_title_stays_with_a_given_name_that_always_has_it(extractor, text, person):
    (result,) = extractor.results([text])
    assert [name.label for name in result.names] == [person]
