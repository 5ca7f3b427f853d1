"""Whole phrases and no residue, on the kinds of text that sites hold. The texts are model-written."""

import pytest


def check(extractor, text, wanted, unwanted):
    found = {keyphrase.tag: keyphrase for keyphrase in extractor.extract(text)}
    assert set(wanted) <= set(found)
    assert not [tag for tag in found for part in unwanted if part in tag]
    for keyphrase in found.values():
        assert keyphrase.text in [text[start:end] for start, end in keyphrase.spans]


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("The Bank of England held its rate. Traders had expected that of the Bank of England.", ["bank of england"], []),
        ("Procter & Gamble sells soap in Bosnia and Herzegovina. Bosnia and Herzegovina buys much of it.", ["procter & gamble", "bosnia and herzegovina"], []),
        ("American Airlines cancelled the flight to Denver.", ["american airlines", "denver"], []),
        ("We talked to President Joe Biden about the harbour.", ["joe biden"], ["president joe"]),
        ("She manages her type 2 diabetes with a diet.", ["type 2 diabetes"], []),
        ("Oranges are rich in vitamin C and fibre.", ["vitamin c"], []),
        ("The game needs a PlayStation 5 and a fast line.", ["playstation 5"], []),
        ("The bill of lading was lost. Customs need the bill of lading first.", ["bill of lading"], []),
        ("The knives lie on two shelves under the leaves.", ["knife", "shelf", "leaf"], []),
        ("Her safety glasses were scratched.", ["safety glasses"], []),
        ("The shop sells wool trousers and fireworks.", ["wool trousers", "fireworks"], []),
        ("Drought cuts the harvest (cf. Miller; ibid., p. 12; see vol. 3, eds. Lane).", ["harvest"], ["cf", "ibid", "vol", "eds"]),
        ("Drought cuts the harvest, says Miller, op. cit., chap. 3, suppl. 2. Ibid.", ["harvest"], ["op", "cit", "chap", "suppl", "ibid"]),
        ("1. Chop the onion. 2. Add salt, oil. 3. Serve.", ["onion", "oil"], []),
        ("We use partial least squares for the spectra.", ["partial least square"], []),
        ("The vacant lot became a garden.", ["vacant lot"], []),
        ("The cable meets IEC 60320 and costs little.", ["iec 60320"], []),
        ("She took an IT job at the bank.", ["it job"], []),
        ("The US raised tariffs on steel.", ["us"], []),
        ("Add 200 g butter and 3 tbsp honey.", ["butter", "honey"], ["tbsp", "g butter"]),
        ("Add 2 cups sliced ripe mango, 1/2 tsp ground ginger and two tablespoons lime juice.", ["lime juice"], ["cup", "tsp", "tablespoon"]),
        ("A 750ml Water Bottle, a 10-inch frying pan and 6 Pack Wool Socks.", ["water bottle", "wool sock"], ["ml", "inch", "pack"]),
        ("Update the DevTools. We buy from Lightspeeds and other mills.", ["lightspeeds"], []),
        ("We took a 12 hour ferry to the island.", ["ferry"], ["hour"]),
        ("Patient seen w/o fever, c/o headache.", ["fever", "headache"], ["o "]),
        ("Peel potatoes. Chop onions. Preheat oven.", ["potato", "onion", "oven"], ["peel", "chop", "preheat"]),
        ("Council Approves Bus Depot", ["bus depot"], ["approves"]),
    ],
)  # fmt: skip
def test_phrases_come_out_whole(extractor, text, wanted, unwanted):
    check(extractor, text, wanted, unwanted)


def test_a_long_product_title_keeps_its_brand(extractor):
    text = "Bosch Cordless Hammer Drill Brushless Motor Lithium Battery Carry Case Blue Edition"
    assert any("bosch" in keyphrase.tag for keyphrase in extractor.extract(text))


def test_british_and_american_spellings_are_one_tag(extractor):
    found = extractor.extract("The colour printer is new. Our color printer needs toner.")
    assert sum("printer" in keyphrase.tag for keyphrase in found) == 1


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Restores\n~~~~~~~~\n\nThe tape library keeps each copy.", "tape library"),
        ("Thanks\n\nThe fuel filter was the cause. A clogged one starves the engine at high speed, and that made it stall.", "fuel filter"),
        ("# Advice\n\n> Clean the gutter guard in autumn.\n\nNothing more.", "gutter guard"),
        ("When i<j the merge step runs, and when j>k it stops.", "merge step"),
        ("Заметка\n\nThe garden shed needs a new roof, because the old felt lets the rain in.", "garden shed"),
    ],
)  # fmt: skip
def test_cleaning_loses_no_prose(extractor, text, wanted):
    check(extractor, text, [wanted], [])


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("Shift Supervisor\t\tCanal Bakery\nDelivery Driver      Town Dairy", ["shift supervisor", "delivery driver"], []),
        ("The [[tide mill]] stood here.{{fact|date=June 2020}} [[Image:Quay.png|thumb|120px]]", ["tide mill"], ["thumb", "fact"]),
        (".. warning::\n   The :func:`purge` call empties the message queue.\n\n.. automodule:: queue\n   :members:\n", ["message queue"], ["automodule", "member", "func"]),
        ("\\usepackage{graphicx}\nThe \\emph{shock wave} moves at $\\alpha^{2}$.", ["shock wave"], ["graphicx", "emph", "alpha"]),
        ("{% raw %}The fuse box is in the hall.{% endraw %}\n{: .note }", ["fuse box"], ["raw", "note"]),
        ("[bookmark: _Ref123]The ladder check is due.", ["ladder check"], ["bookmark"]),
        ("00:01:02.000 --> 00:01:05.000\n[Laughter]\nWe sharpen the bread knife.", ["bread knife"], ["laughter"]),
        ("The login page fails.\njava.lang.IllegalStateException: closed\n\tat org.shop.Cart.add(Cart.java:31)\n\tat org.shop.Main.run(Main.java:9)", ["login page"], ["cart", "shop"]),
        ("The cafÃ© owner sold the espresso machine.", ["café owner"], ["ã"]),
        ("The tap drips.\\nWasher rings are worn.", ["washer ring"], ["nwasher"]),
        ("The router is down, and the password is hunter2 for now.", ["router"], ["hunter2"]),
    ],
)  # fmt: skip
def test_residue_gives_no_tags(extractor, text, wanted, unwanted):
    check(extractor, text, wanted, unwanted)
