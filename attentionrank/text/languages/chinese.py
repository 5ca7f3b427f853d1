import rjieba

from attentionrank.text.languages import unspaced
from attentionrank.text.languages.language import Language, word_set

LANGUAGE = Language(
    grammar="{<JJ>?<NN.*>+}",
    stop_words=word_set(
        "个 年 月 日 次 种 些 时 中 上 下 内 后 前 里 等 东西 时候 其他 方面 目前 现在 今天 今年 去年"
    ),
    vague=word_set("问题 方法 方式 结果 时间 情况 部分 人们 原因 例子 过程 作用 小时 主要 重要"),
    words=unspaced.words_by(rjieba.cut),
    sentences=unspaced.sentences,
    libraries=("rjieba",),
)
