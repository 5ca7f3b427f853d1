from attentionrank.text.languages.language import Language, splitting_elisions, word_set
from attentionrank.text.languages.romance import GRAMMAR, singular_head

LANGUAGE = Language(
    grammar=GRAMMAR,
    links=word_set("de d' à"),
    stop_words=word_set(
        """autre autres même mêmes tel telle tels telles tout toute tous toutes dernier dernière
        derniers dernières prochain prochaine nombreux nombreuses chose choses m mme etc"""
    ),
    vague=word_set(
        """an année mois semaine jour heure minute matin soir nuit fois temps moment début fin cas
        façon manière nombre partie personne résultat exemple problème question raison suite effet
        lieu part point type lundi mardi mercredi jeudi vendredi samedi dimanche janvier février
        avril mai juin juillet août septembre octobre novembre décembre million milliard de"""
    ),
    normal_form=singular_head("fr", {"aux": ["al", "ail", "au"], "s": [""], "x": [""]}),
    words=splitting_elisions("l d j m t s n c qu jusqu lorsqu puisqu"),
)
