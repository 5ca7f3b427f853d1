"""Find the plurals that are words in their own right, such as "goods", so that tags keep them.

python -m training.find_plurals

The lexicon gives them an entry, but it does so for "games" and "movies" too. So the encoder must
agree: it has no piece for the singular, which is then rare, or the two are further apart in meaning
than most such pairs, both alone and after an article.
"""

import numpy as np

from attentionrank.model.source import locate
from attentionrank.model.subwords import SubwordTokenizer
from attentionrank.text.languages.english.lexicon import lemmas_by_word
from attentionrank.text.languages.english.words import VAGUE
from training.hidden_layers import HiddenLayers
from training.train_pos_head import DATA
from training.train_word_head import MODEL


def main() -> None:
    source = locate(MODEL)
    tokenizer, encoder = SubwordTokenizer(source), HiddenLayers(source, [source.shape[0]])

    def likeness(*phrases: list[str]) -> float:
        first, second = (encoder.run(tokenizer.window(words).ids)[0].mean(0) for words in phrases)
        return float(first @ second / np.linalg.norm(first) / np.linalg.norm(second))

    def is_common(word: str) -> bool:
        return len(tokenizer.cut(word)) == 1

    lexicon = {word: lemmas.split() for word, lemmas in lemmas_by_word().items() if word.isalpha()}
    singulars = {w: lemmas[0] for w, lemmas in lexicon.items() if lemmas and lemmas[0] != w}
    pairs = {
        plural: [likeness([plural], [singular]), likeness(["the", plural], ["the", singular])]
        for plural, singular in singulars.items()
        if is_common(plural) and is_common(singular)
    }
    usual = np.percentile(list(pairs.values()), 25, axis=0)

    def stands_apart(plural: str) -> bool:
        if plural in pairs:  # "things" must stay as vague as "thing".
            limits = usual / 1.5 if singulars[plural] in VAGUE else usual
            return bool((pairs[plural] < limits).all())
        # Without an s, a rare word with two lemmas is a second spelling.
        return not is_common(singulars[plural]) and (plural.endswith("s") or is_common(plural))

    found = [word for word in sorted(singulars) if word in lexicon[word] and stands_apart(word)]
    (DATA / "plurals.txt").write_text("".join(f"{plural}\n" for plural in found))


if __name__ == "__main__":
    main()
