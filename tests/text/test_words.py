import random
import re

import pytest
from django.conf.global_settings import LANGUAGES

from django_jaccard_rec.text import spellings as splitting
from django_jaccard_rec.text.languages import language_code
from tests.text.helpers import counted, stems


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Runner's running tests", "Runner's running tests"),
        ("It’s C++, C#, R and .NET, not x or 7", "C++ C# R .NET"),
        ("state-of-the-art home/work", "state art home work"),
        ("back-end e-mail snake_case", "back-end back end e-mail mail snake_case snake case"),
        ("Python 3.12.1, e.g. on Node.js", "Python 3.12.1 3.12 Node.js Node js"),
        ("ＤＪＡＮＧＯ™ hy\u00adphen", "DJANGO hyphen"),
        ("Новые серверы для кого-то", "Новые серверы"),
        ("हिन्दी की किताबें", "हिन्दी किताबें"),
        ("画像を表示するためのGTKライブラリー", "画像 表示 GTK ライブラリー"),
        ("机器学习的", "机器 器学 学习"),
        ("Django를 위한 빵", "Django 빵"),
        ("🔥 ... ! " + "a1" * 40, ""),
    ],
)
def test_the_words_that_count_in_many_scripts_with_no_set_up(text, expected):
    assert counted(text) == expected


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("en", "café cafe CAFÉ cafe\u0301 cafés"),
        ("en", "runner's runner’s runner´s runners"),
        ("en", "O'Reilly O’Reilly OReilly"),
        ("en", "e-mail email E‑Mail emails"),
        ("en", "Wi-Fi wifi"),
        ("en", "COVID-19 covid19"),
        ("en", "U.S.A. USA"),
        ("en", "C++ c++ C++20 Ｃ＋＋ C/C++ Objective-C++"),
        ("en", ".NET .net ASP.NET (.Net)"),
        ("en", "Node.js nodejs"),
        ("ar", "كتاب الكتاب كِتَاب كتـــاب کتاب"),
        ("ar", "أحمد احمد"),
        ("ar", "مدرسة مدرسه المدرسة"),
        ("az", "İNSAN insan"),
        ("ca", "col·legi coŀlegi col.legi collegi"),
        ("ca", "informació informacio l'informació"),
        ("cs", "kniha knihách knihach"),
        ("da", "Århus Aarhus"),
        ("de", "Haus Häuser Haeuser HÄUSER"),
        ("de", "Straße Strasse STRASSE"),
        ("de", "München Muenchen Munchen"),
        ("el", "καφές ΚΑΦΕΣ καφες"),
        ("es", "canción cancion canciones ¿Canción?"),
        ("fa", "کتاب كتاب کتاب\u200cها کتابها"),
        ("fa", "۱۴۰۳ ١٤٠٣ 1403"),
        ("fr", "été ete l'été L’ÉTÉ d'été jusqu'été"),
        ("fr", "œuvre oeuvre Œuvres chef-d'œuvre"),
        ("fr", "sécurité securite sécurités"),
        ("he", "שלום שָׁלוֹם"),
        ("he", 'צה״ל צה"ל'),
        ("hi", "ज़मीन जमीन"),
        ("hi", "हँसी हंसी"),
        ("hr", "Đakovo Djakovo"),
        ("hu", "ház haz házak házból hazbol"),
        ("it", "città citta citta'"),
        ("it", "arte l'arte dell’arte un'arte"),
        ("ja", "サーバー サーバ ｻｰﾊﾞｰ"),
        ("ko", "김치 김치를 김치의 김치는 김치에서는"),
        ("ko", "고양이 고양이가 고양이를"),
        ("ko", "밥 밥을 밥이"),
        ("ml", "അവൻ അവന്\u200d"),
        ("nl", "ĳs ijs IJs"),
        ("nl", "foto foto's"),
        ("pl", "Łódź Lodz"),
        ("pl", "książka ksiazka książką książkami"),
        ("pt-br", "Pão Pao"),
        ("pt", "informação informacao informações informacoes"),
        ("ro", "țară ţară tara"),
        ("ru", "ёлка елка Ёлки е\u0308лка"),
        ("ru", "замок за\u0301мок"),
        ("sr", "књига knjiga knjige"),
        ("sr-latn", "чаша čaša casa"),
        ("tr", "İncir incir İNCİR INCIR"),
        ("tr", "ışık IŞIK Işık isik ışıklar"),
        ("tr", "İstanbul'da Istanbul istanbul’un"),
        ("tr", "kitap kitabı kitapları kitaplari"),
        ("uk", "м'яч м’яч мʼяч"),
        ("uz", "oʻzbek o'zbek o‘zbek"),
        ("vi", "hòa hoà"),
    ],
)
def test_one_word_typed_in_its_usual_ways(language, spellings):
    assert set.intersection(*(stems(word, language) for word in spellings.split()))


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("en", ".NET net"),
        ("en", "C C++ C# R"),
        ("en", "e-mail e-book"),
        ("en", "3.1 31 3.11"),
        ("es", "año ano"),
        ("fi", "säde sade"),
        ("ko", "사과 사 회의 회 마을 마"),
        ("ru", "мойка моика"),
        ("sv", "kål kal"),
        ("vi", "ma má mã"),
    ],
)
def test_different_words_stay_apart(language, spellings):
    found = [stems(word, language) for word in spellings.split()]
    assert all(found)
    assert len(set.union(*found)) == sum(map(len, found))


# Each language's commonest function words, then words for topics that some lists drop.
FUNCTION_WORDS = {
    "af": ("die van en het nie", "werk huis"),
    "ar": ("في من على إلى الى أن هذا التي", "عمل بيت"),
    "az": ("və bu bir ilə üçün", "iş ev"),
    "be": ("і ў на не што", "праца дом"),
    "bg": ("на и в да се за от", "работа дом"),
    "bn": ("এবং এই না থেকে জন্য", "কাজ বন"),
    "ca": ("de la i el que a en per amb", "treball casa"),
    "cs": ("a se na je že v to", "práce byt zprávy"),
    "cy": ("y yr ac yn mae", "gwaith"),
    "da": ("og i at det er en på til", "arbejde hjem"),
    "de": ("der die das und in zu den von für fuer dass", "Arbeit Test Weg"),
    "el": ("και το να της του η από απο είναι ΓΙΑ", "εργασία σπίτι"),
    "en": ("the of and to A in is I can will don’t", "work test home computer US"),
    "eo": ("la de kaj en estas", "laboro"),
    "es": ("de la que el en Y los del se más también tambien", "trabajo estado té"),
    "et": ("ja on ei et see", "töö kodu"),
    "eu": ("eta da ez bat du", "lana etxea"),
    "fa": ("و در به از که این را با برای آن", "کار داده مردم"),
    "fi": ("ja on ei se että oli", "työ koti"),
    "fr": ("de la le et les des un une du À pour qu'il c’est être etre", "travail été maïs thé"),
    "ga": ("an agus na ar is", "obair"),
    "gl": ("de que o en unha", "traballo"),
    "he": ("את של לא על זה", "עבודה בית"),
    "hi": ("के है में की और से का को", "काम घर"),
    "hr": ("je u i da se na za što", "rad kuća"),
    "hu": ("A az és hogy nem is egy", "munka cikk"),
    "hy": ("և է որ այս են", "աշխատանք"),
    "id": ("yang dan di ini untuk dengan", "kerja rumah"),
    "is": ("og í á að er sem", "vinna"),
    "it": ("di e il la che in per un è perché perche", "lavoro casa"),
    "ja": ("の に は を です", "仕事"),
    "ka": ("და არ რომ ეს", "სახლი"),
    "kk": ("және мен бұл үшін", "жұмыс"),
    "ko": ("그리고 그 수 있다 및", "일 집"),
    "lt": ("ir kad į su iš yra", "darbas"),
    "lv": ("un ir ar no par kas", "darbs"),
    "mk": ("на и во да се од", "работа"),
    "mr": ("आणि आहे या की", "काम"),
    "ms": ("yang dan di dengan untuk", "kerja"),
    "nb": ("og i det er på som å", "arbeid"),
    "ne": ("र छ पनि यो", "काम"),
    "nl": ("de het een van en in is dat", "werk test"),
    "nn": ("og ikkje eg ein", "arbeid"),
    "pl": ("W i na nie się sie z do że", "praca dom"),
    "pt": ("de A o que e do da em um não nao É", "trabalho casa"),
    "ro": ("de și şi si în la cu pe", "muncă timp"),
    "ru": ("и В не на что с это её ещё", "работа человек жизнь"),
    "sk": ("a v sa na je že", "práca"),
    "sl": ("je in v na se da", "delo"),
    "sq": ("e të në dhe një", "punë"),
    "sr": ("је у и да се на je da", "рад"),
    "sv": ("och i att det som är på", "arbete"),
    "sw": ("na ya wa kwa ni", "kazi"),
    "ta": ("ஒரு இந்த மற்றும்", "வேலை"),
    "te": ("మరియు ఈ ఒక", "పని"),
    "tr": ("ve bir bu da de için İÇİN icin ile çok mı", "iş su"),
    "uk": ("і в на не що з та", "робота"),
    "ur": ("کے میں کی ہے اور سے", "کام"),
    "uz": ("va bu bilan uchun", "ish"),
    "vi": ("là và có của được", "việc nhà"),
    "zh-hans": ("的 了 我们 可以", "工作"),
    "zh-hant": ("的 與 我們 這個", "工作"),
}


@pytest.mark.parametrize("language", FUNCTION_WORDS)
def test_function_words_do_not_count_and_topics_do(language):
    function_words, topics = FUNCTION_WORDS[language]
    assert counted(f"{function_words} {topics}", language) == topics


def test_every_language_of_djangos_is_known():
    assert [code for code, _ in LANGUAGES if not language_code(code)] == []
    assert language_code("PT_br ") == "pt"
    assert [language_code(code) for code in ["xx", "porter", "é\0", "#"]] == [""] * 4


def test_latin_words_on_a_site_in_another_script_are_english():
    assert stems("the cafés", "ru") == stems("café")


def test_no_language_means_no_stemming_no_stop_words_and_no_lost_accents():
    text = "The languages of a language, café-cafe R"
    assert counted(text, None, min_length=3) == "The languages language café cafe"
    assert len(stems(text, None)) == 6


def test_the_sites_language_is_the_default(settings):
    settings.LANGUAGE_CODE = "de-at"
    assert stems("Die Häuser und das Haus", "auto") == stems("Haus", "de")


def test_a_sites_own_stop_words_are_added_in_every_inflection():
    ignored = ["Recipe", "Acme Bakery", "e-mail", "食谱"]
    text = "The ACME bakeries' recipes by email, mail or 食谱"
    assert counted(text, stop_words=ignored) == "mail"
    assert counted("the recipe recipes", None, stop_words={"Recipe"}) == "the recipes"


def test_the_short_cut_for_a_wrapped_word_changes_nothing(monkeypatch):
    rng, pieces = random.Random(0), [*"(\"'*_`[].,;:!?)", "a", "1", "js", "com", "www", "mailto"]
    chunks = ["".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(5000)]
    quickly = [splitting.spellings_in(chunk, "en") for chunk in chunks]
    assert sum(map(bool, map(splitting._WRAPPED.fullmatch, chunks))) > 500
    monkeypatch.setattr(splitting, "_WRAPPED", re.compile("(?!)"))
    assert [splitting.spellings_in(chunk, "en") for chunk in chunks] == quickly
