"""Model-written texts. For each language: the tag that its three texts share, and the texts."""

TEXTS = {
    "en": ("heat pump", [
        "The heat pump warms the house in winter and needs little electricity.",
        "Many families replace their old gas boiler with heat pumps.",
        "The noise of a heat pump can disturb the neighbours at night.",
    ]),
    "de": ("wärmepumpe", [
        "Die Wärmepumpe heizt das Haus im Winter und braucht nur wenig Strom.",
        "Viele Familien ersetzen ihre alte Gasheizung durch Wärmepumpen.",
        "Der Lärm einer Wärmepumpe kann die Nachbarn in der Nacht stören.",
    ]),
    "fr": ("pompe à chaleur", [
        "La pompe à chaleur fournit l'eau chaude en hiver et consomme peu d'électricité.",
        "Beaucoup de familles remplacent leur vieille chaudière par des pompes à chaleur.",
        "Le bruit d'une pompe à chaleur peut gêner les voisins pendant la nuit.",
    ]),
    "es": ("panel solar", [
        "El panel solar produce electricidad para toda la casa durante el verano.",
        "Muchas familias instalan paneles solares en el tejado de su vivienda.",
        "La lluvia limpia los paneles solares y mejora su rendimiento.",
    ]),
    "pt": ("energia solar", [
        "A energia solar já abastece milhares de casas no interior do país.",
        "Muitas famílias investem em energia solar para reduzir a conta de luz.",
        "O governo anunciou um novo programa para a energia solar nas escolas.",
    ]),
    "it": ("pannello solare", [
        "Il pannello solare produce elettricità per tutta la casa durante l'estate.",
        "Molte famiglie installano pannelli solari sul tetto della propria abitazione.",
        "La pioggia pulisce i pannelli solari e ne migliora il rendimento.",
    ]),
    "nl": ("warmtepomp", [
        "De warmtepomp verwarmt het huis in de winter en gebruikt weinig stroom.",
        "Veel gezinnen vervangen hun oude gasketel door warmtepompen.",
        "Het geluid van een warmtepomp kan de buren 's nachts storen.",
    ]),
    "ru": ("тепловой насос", [
        "Тепловой насос обогревает дом зимой и потребляет мало электричества.",
        "Многие семьи заменяют старые газовые котлы тепловыми насосами.",
        "Соседи часто жалуются на тепловые насосы, которые шумят по ночам.",
    ]),
    "zh": ("人工智能", [
        "人工智能正在改变医院的诊断流程，医生可以更快地发现疾病。",
        "许多大学开设了关于人工智能的课程，学生非常感兴趣。",
        "政府发布了新的法规，要求企业安全地使用人工智能。",
    ]),
    "ja": ("電気自動車", [
        "電気自動車は家庭のコンセントでも充電することができます。",
        "多くの家族が古いガソリン車を電気自動車に買い替えています。",
        "寒い地域では電気自動車の航続距離が短くなります。",
    ]),
}  # fmt: skip
POLISH = (
    "Pompa ciepła ogrzewa dom zimą i zużywa bardzo mało prądu, dlatego wiele rodzin ją wybiera."
)
