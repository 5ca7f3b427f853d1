"""Names in the kinds of text that the labelled sets lack. The frames are model-written."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator

from babel import Locale
from babel.core import get_global

from training.labelled_text import LabelledSentence, name_spans
from training.named_text import NamedText

_FIELDS = {
    "{person}": "Name|Full name|Customer|Author|Contact|Owner|Applicant|Patient|Employee|Manager|"
    "Assigned to|Signed by|Speaker|Tenant|Reviewer|Passenger|Client|Student|Guest|Reported by",
    "{inverted}": "Name|Author|Applicant|Patient|Employee|Defendant|Insured|Account holder|Editor|Payee",
    "{place}": "City|Town|Country|Location|Place of birth|Region|Destination|Origin|Office|State|Venue",
    "{organization}": "Company|Employer|Supplier|Publisher|Bank|Vendor|Organisation|Carrier|Insurer",
    "Open|Closed|Pending|Active|Rejected|Paid|Done|In Progress|Cancelled|Confirmed": "Status|State|Result",
    "High|Low|Medium|Urgent|Normal": "Priority|Severity|Risk",
    "Engineer|Nurse|Sales Manager|Teacher|Analyst|Director|Driver": "Role|Job title|Position|Occupation",
    "Finance|Marketing|Support|Legal|Research|Billing": "Department|Team|Category|Subject",
    "12 May 2021|2019-04-30|Monday|17|4,200|Yes|No": "Date|Due|Age|Amount|Total|Verified",
}
"""From the values of a form's field to its captions."""
_FRAMES = """
We use {software} to run the nightly jobs, and {software} stores the results in a database.
Install {software} on the server and restart the service.
After the upgrade, {software} crashes on startup with a timeout error.
{software} reads the config file and writes a log for each request.
{software} fails to parse the file when a field is empty.
The pipeline is deployed with {software} and monitored with {software2}.
Our cluster runs {software} behind a proxy. If a node goes down, {software} restarts the container.
I configured {software} to send an alert when the disk is full.
How do I connect {software} to {software2}?
The {software} plugin supports caching, and {software} loads it automatically.
We migrated the site from {software} to {software2} last year.
{software} compiles the templates and generates static pages.
The app is written in {software} and tested with {software2}.
Each commit triggers {software}, which checks out the code and runs the tests.
Messages are queued in {software} until a worker consumes them.
{software} returns an error if the token has expired.
Open the project in {software} and click Export.
The latest version of {software} needs more memory.
{software} indexes the tables, and then {software} replicates the data to each node.
The headings are set in {software}, and the body text uses the font {software2}.
Change the typeface from {software} to {software2} in the style sheet.
{surname} runs the team, and {surname} says that the release is ready.
{surname} reviewed the code and asked {given} to fix the tests.
When the server failed, {surname} called the supplier and wrote the report.
{given} installed the update and told {given2} about the error.
{surname} marks the exams and sends the results to {person}.
{namesake} moved to {place} as a child and still lives in {place}.
{namesake} arrived in {place} on Friday and toured {place2}.
The singer {namesake} gave a concert in {place}, the largest city of {place2}.
{namesake} has never been to {place}.
{namesake} was born in {place2} and studied in {place}.
A new school in {place} was opened by {namesake}.
{namesake}, a lawyer from {place}, travelled to {place2}.
{person} founded {organization} in {place}. {surname} left the company later.
The {place}–{place2} line carries freight and passengers.
Traffic on the {place}–{place2} motorway was stopped for an hour.
Flights on the {place}–{place2} route start in spring.
Talks on the {place}–{place2} border dispute have resumed.
The retailer {shop} has closed twelve stores in {place}.
{shop} said that its sales rose in the last quarter.
We had lunch at {shop} on the way to {place}.
The restaurant chain {shop} is hiring staff.
Shares in {firm} fell after the company cut its forecast.
She works for {firm}, a law firm in {place}.
{firm} has announced a new chief executive.
{country} has signed a trade agreement with {country2}.
The president of {country} visited {country2} last week.
Exports from {country} and {country2} have doubled.
Tourists travel to {country} for its beaches.
{inverted}. The history of the railway. {place}: {organization}, 1998.
{inverted} (2014). A survey of coastal birds.
{inverted}; {inverted2}
Thanks, {given}. {given2} will send the invoice.
The meeting was attended by {given}, {given2} and {person}.
According to {surname}, {person} had already left.
""".strip().splitlines()
_KINDS = {"software": "other", "shop": "organization", "firm": "organization", "country": "place"}
_KINDS |= {"place": "place", "organization": "organization"}


class Names:
    """Names to fill in, from labelled text and from Unicode's countries and cities."""

    def __init__(self, sentences: list[LabelledSentence], people: list[str]) -> None:
        self.rng, found = random.Random(0), defaultdict(set)
        for sentence in sentences:
            for start, end, kind in name_spans(sentence):
                words = sentence.words[start:end]
                if len(words) < 6 and words[0][0].isupper() and all(map(str.isalpha, words)):
                    found[kind].add(" ".join(words))
        found["person"] |= {name for name in people if re.fullmatch(r"[A-Z]\w+ [A-Z]\w+", name)}
        territories = Locale("en").territories
        self._countries = [
            territories[code].replace("&", "and")
            for code in sorted(get_global("territory_languages").keys() & territories.keys())
            if re.fullmatch(r"[\w &]+", territories[code]) and code != "ZZ"
        ]
        cities = {
            zone.rpartition("/")[2].replace("_", " ") for zone in get_global("zone_territories")
        }
        found["place"] |= {*self._countries, *filter(str.istitle, cities)}
        self.by_kind = {kind: sorted(names) for kind, names in found.items()}
        self._people = [name.split() for name in self.by_kind["person"] if name.count(" ") == 1]

    def slots(self) -> dict[str, str]:
        pick = self.rng.choice
        given, surname, other = pick(self._people)[0], pick(self._people)[1], pick(self._people)[1]
        place = pick(self.by_kind["place"])
        return {
            "given": given,
            "surname": surname,
            "person": f"{given} {surname}",
            "inverted": f"{surname}, {pick([given, given, given, given[0] + '.'])}",
            "namesake": pick([f"{given} {place.split()[-1]}", f"{place.split()[-1]} {surname}"]),
            "place": place,
            "country": pick(self._countries),
            "organization": pick(self.by_kind["organization"]),
            "software": pick([other, other, pick(self._people)[0]]),
            "shop": pick([other, pick(self._people)[0]]) + "'s",
            "firm": f"{surname} {pick(['and', '&'])} {other}",
        }

    def filled(self, frame: str) -> NamedText:
        slots = self.slots() | {f"{slot}2": name for slot, name in self.slots().items()}
        text, labels = "", []
        for n, part in enumerate(re.split("[{}]", frame)):
            if n % 2:
                # Whether an 's belongs to a name is left to a rule.
                end = len(text) + len(slots[part].removesuffix("'s"))
                labels.append((len(text), end, f"B-{_KINDS.get(part.rstrip('2'), 'person')}"))
            text += slots[part] if n % 2 else part
        return NamedText("en", text, labels)


def written_texts(names: Names, rounds: int) -> Iterator[NamedText]:
    for _ in range(rounds):
        yield from map(names.filled, _FRAMES)
        for _ in range(24):
            prose = names.rng.choice(["", "", f". {names.rng.choice(_FRAMES)}"])
            yield names.filled(_form(names.rng) + prose)


def with_other_names(sentence: LabelledSentence, names: Names) -> LabelledSentence:
    """Each name gives way to another of its kind, so that the head must read its context."""
    words, labels = list(sentence.words), list(sentence.names)
    for start, end, kind in reversed(name_spans(sentence)):
        if kind != "other":
            new = names.rng.choice(names.by_kind[kind]).split()
            new = [names.rng.choice(new)] if kind == "person" and end - start == 1 else new
            words[start:end] = new
            labels[start:end] = [f"B-{kind}", *[f"I-{kind}"] * (len(new) - 1)]
    return LabelledSentence(sentence.source, words, [], labels)


def _form(rng: random.Random) -> str:
    """A form, or a table with two rows."""
    person, inverted, *others = _FIELDS.items()
    fields = [
        rng.choice([person, person, inverted]),
        *rng.sample(others, rng.randint(0, 3)),
    ]
    if rng.random() < 0.4:
        rng.shuffle(fields)
    captions = [rng.choice(captions.split("|")) for _, captions in fields]
    values = [rng.choice(values.split("|")) for values, _ in fields]
    if rng.random() < 0.65:
        mark = rng.choice([": ", ": ", ": ", " - ", "\t"])
        return rng.choice(["\n", "\n", ". ", "; "]).join(
            map(mark.join, zip(captions, values, strict=True))
        )
    rows = [captions, values, [value.replace("}", "2}") for value in values]]
    return "\n".join(map(rng.choice([" | ", "\t"]).join, rows))
