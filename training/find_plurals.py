"""Find the plurals that are words in their own right, such as "goods", so that tags keep them.

python -m training.find_plurals

The lexicon also gives "games" and "movies" an entry. So the encoder must agree: it has no piece
for the singular, which is then rare, or the two are further apart than most such pairs.
"""

import numpy as np

from attentionrank.model.encoder import Floats
from attentionrank.model.onnx_encoder import HiddenLayers
from attentionrank.model.source import locate
from attentionrank.model.subwords import SubwordTokenizer
from attentionrank.text.languages.english.lexicon import lemmas_by_word
from attentionrank.text.languages.english.words import VAGUE
from training.train_pos_head import DATA
from training.train_word_head import MODEL


def main() -> None:
    source = locate(MODEL)
    tokenizer, encoder = SubwordTokenizer(source), HiddenLayers(source, [source.shape[0]])

    def vector(word: str) -> Floats:
        mean: Floats = encoder.run(tokenizer.window([word]).ids)[0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    lexicon = {word: lemmas.split() for word, lemmas in lemmas_by_word().items() if word.isalpha()}
    singulars = {w: lemmas[0] for w, lemmas in lexicon.items() if lemmas and lemmas[0] != w}
    likeness = {
        plural: float(vector(plural) @ vector(singular))
        for plural, singular in singulars.items()
        if len(tokenizer.cut(plural)) == len(tokenizer.cut(singular)) == 1
    }
    usual = np.percentile(list(likeness.values()), 25)
    found = [
        plural
        for plural, singular in sorted(singulars.items())
        if plural in lexicon[plural]
        and singular not in VAGUE
        and (len(tokenizer.cut(singular)) > 1 or likeness.get(plural, 1) < usual)
    ]
    (DATA / "plurals.txt").write_text("".join(f"{plural}\n" for plural in found))


if __name__ == "__main__":
    main()
