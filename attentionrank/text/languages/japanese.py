import threading

import fugashi
import unidic_lite  # noqa: F401 - the dictionary that fugashi looks for

from attentionrank.text.languages import unspaced
from attentionrank.text.languages.language import Language, word_set

_SEGMENTER, _ONE_AT_A_TIME = fugashi.Tagger(), threading.Lock()


def _segment(text: str) -> list[str]:
    with _ONE_AT_A_TIME:
        return [word.surface for word in _SEGMENTER(text)]


LANGUAGE = Language(
    grammar="{<JJ>?<NN.*>+}",
    stop_words=word_set(
        "こと もの ため とき ところ よう ほう うち など さん たち ごと 年 月 日 等 的 今年 昨年 今日 現在"
    ),
    vague=word_set("問題 方法 結果 時間 場合 部分 人々 理由 必要 以上 以下 今回 一部"),
    # Adjectives that inflect, such as 高い, are no part of a compound.
    correct_pos=lambda word, pos: "VB" if pos == "JJ" and "ぁ" <= word[-1] <= "ゖ" else pos,
    words=unspaced.words_by(_segment),
    sentences=unspaced.sentences,
    libraries=("fugashi", "unidic-lite"),
)
