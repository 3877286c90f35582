"""What a reader would see of HTML, Markdown, reStructuredText, shortcodes and templates.

Real fields mix them, and hold fragments, so this removes what each one marks up and parses none.
Every pattern stops at the next opening of its own kind or at a set length: time stays linear.
None reaches out of code in backticks, where markup is being talked about.
"""

import re
import unicodedata

_BLOCK_END = "\n\n"

_INLINE = (
    "a|abbr|b|bdi|bdo|big|cite|code|del|dfn|em|font|i|ins|kbd|mark|q|s|samp|small|span|strike"
    "|strong|sub|sup|time|tt|u|var|wbr"
)
_BLOCK = (
    "address|article|aside|audio|blockquote|body|br|button|caption|center|col|colgroup|dd|details"
    "|div|dl|dt|embed|fieldset|figcaption|figure|footer|form|h[1-6]|head|header|hr|html|iframe|img"
    "|input|label|legend|li|main|nav|noscript|ol|option|p|picture|pre|ruby|section|select|source"
    "|summary|table|tbody|td|textarea|tfoot|th|thead|title|tr|ul|video"
)
_NAME = r"[a-z][\w:-]{0,40}+"
_ATTRIBUTE = r"""\s*+[^\s<>=/"'`]++(?:\s*+=\s*+(?:"[^"`]*+"|'[^'`]*+'|[^\s<>`]*+))?+"""
_REST_OF_TAG = rf"(?![\w:-])(?:{_ATTRIBUTE}){{0,64}}+\s*+/?>"
# An unknown name needs more proof of being a tag, since Vec<String> and x<y are text.
_OTHER_TAG = rf"/{_NAME}|{_NAME}(?=\s++{_NAME}=|\s*+/>)|[a-z]++[:-]{_NAME}(?=(?: \w++)?>)|!doctype"

_HIDDEN = re.compile(
    r"`(?P<code>``(?s:.*?)```|[^`\n]++`)"
    r"|<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->"
    r"|<\?(?:[^<?]++|<(?!\?)|\?(?!>))*+\?>"
    r"|<(?i:(?P<name>script|style|template|svg|rt|rp)[\s>](?:[^<]++|<(?!/?(?P=name)[\s>]))*+"
    r"</(?P=name)\s*+>)"
    r"|\{% *+comment\b(?:[^{]++|\{(?!% *+(?:end)?comment\b))*+\{% *+endcomment *+%\}"
)
_MAY_HIDE = re.compile(r"<(?:!--|\?|(?i:script|style|template|svg|rt|rp)[\s>])")
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\r?\n[\w-]+ ?[:=](?s:.{0,5000}?)\n\1")
_CLOSED_SHORTCODE = re.compile(r"\[/([\w-]{1,40})\]")
_SHORTCODE = re.compile(r"\[/?([\w-]{1,40})\](?![(\[:])")

# In order: a character that the text must have, which is far quicker to look for than the
# pattern; the pattern; and what replaces it.
_RULES = [
    (sign, re.compile(pattern), replacement)
    for sign, pattern, replacement in [
        # Template tags and variables, Hugo's shortcodes, and Markdown's attributes.
        ("{", r"\{(?:[{%#][^{}`]{0,999}[}%#]\}|[:#.][^{}`\n]{1,99}+\})", _BLOCK_END),
        # HTML and ERB.
        ("<", rf"<(?<!`<)/?(?i:{_INLINE}){_REST_OF_TAG}", ""),
        ("<", rf"<(?<!`<)(?:(?i:{_BLOCK}|{_OTHER_TAG}){_REST_OF_TAG}|%[^<>`]*%>)", _BLOCK_END),
        # Markdown: images, definitions of links, the targets of links, and the language of code.
        ("!", r"!(?:\[[^\[\]]*+\](?=[(\[])|!!(?<![^\n]!!!) \w+)", "]"),
        ("[", r"\[(?<![^\n]\[)[^\[\]\n^]++\]: *+\S++(?: ++[\"'(].*+)?+(?![^\r\n])", ""),
        ("]", r"\](?:\((?:[^()`\n]++|\([^()`\n]*+\)){0,9}+\)|\[[^\[\]\n]*+\])", "]"),
        ("`", r"```(?<![^\s>]```)[\w+#,-]++(?=\r?\n)", _BLOCK_END),
        ("~", r"~~~(?<![^\s>]~~~)[\w+#,-]++(?=\r?\n)", _BLOCK_END),
        # Shortcodes with arguments or well-known names, footnotes, tick boxes and alerts.
        (
            "[",
            r"\[(?:[\w-]{1,40}+(?: ++[\w-]++)?+=[^\[\]\n]*+|[\^!#][\w-]*+|\d++|x"
            r"|(?i:audio|embed|gallery|more|playlist|toc|video))\]",
            " ",
        ),
        # reStructuredText: directives with their options, the targets of links, and comments.
        (
            ".",
            r"\.\.(?<!\S\.\.)(?: (?:\|[^|\n]++\| )?+(?:(?:code|code-block|contents|figure|highlight"
            r"|image|include|literalinclude|raw|sourcecode|toctree)::.*+|[\w:-]{1,40}::)"
            r"(?:\s++:[\w-]++:(?!`).*+)*+| _[^:\n]{1,200}+:.*+|(?<![^\n]\.\.)(?:\r?\n +\S.*+)++)",
            _BLOCK_END,
        ),
    ]
]


def visible_text(text: str) -> str:
    """The text without the markup that can hold spaces. A blank line ends each block."""
    text = unicodedata.normalize("NFC", text)  # To a pattern, a loose accent is no letter.
    if text.startswith(("---", "+++")) and (front_matter := _FRONT_MATTER.match(text)):
        text = text[front_matter.end() :]
    if ("<" in text and _MAY_HIDE.search(text)) or ("{" in text and "endcomment" in text):
        text = _HIDDEN.sub(lambda found: found[0] if found["code"] else " ", text)
    if "[" in text and (names := set(_CLOSED_SHORTCODE.findall(text))):
        text = _SHORTCODE.sub(lambda found: " " if found[1] in names else found[0], text)
    for sign, pattern, replacement in _RULES:
        if sign in text:
            text = pattern.sub(replacement, text)
    return text


def visible_bytes(texts: tuple[bytes, ...]) -> tuple[bytes, ...]:
    """The same for texts in UTF-8, as a second interpreter gets them. Lone surrogates become ?."""
    decoded = (text.decode(errors="surrogatepass") for text in texts)
    return tuple(visible_text(text).encode(errors="replace") for text in decoded)
