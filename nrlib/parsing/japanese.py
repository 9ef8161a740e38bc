"""What counts as Japanese text, and which words can only continue a sentence."""

import re

HIRAGANA = "\u3041-\u3096"
KATAKANA = "\u30a1-\u30fa\uff66-\uff9d"  # full and half width
KANJI = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
LETTERS = HIRAGANA + KATAKANA + KANJI  # like the three above, the inside of a character class

JAPANESE = re.compile(f"[{LETTERS}]")  # one kana or kanji; punctuation is not counted

# Words that open a sentence, although they start like a particle.
_OPENERS = (
    "ところ|とある|とくに|とにかく|ともかく|とりあえず|とりわけ|とても|とはいえ|というのも|というわけで|ときに[、，,]"
    "|はじめ|はたして|はい[、，,]|もし|もちろん|もう|もっと|もと|もはや|のち|にもかかわらず|がんば"
    "|で[はも][、，,]|では[次まこそ実]|できる(?:だけ|限り)|だから(?:[、，,]|こそ)|だが|だいたい|だとすると|ですから|ですが|ですので|なので[、，,]"
    "|やはり|やがて|やや|やっ|より(?:一般|正確|詳し|具体|厳密)|しかし|しかも|しかる"
)
_PARTICLES = (
    "[がをにへとでのはもや]|から|より|まで|だけ|しか|こそ|さえ|すら|など|なり|ほど|ばかり|くらい|ぐらい|ずつ|って"
    "|か(?![くなりけんたきいえ])|だ|な[らるのれっ]|じゃ|みたい|および|及び|または|又は|かつ|ないし|あるいは|もしくは"
)
# A particle, copula or conjunction that needs the words before it. After a formula, quotation or line break, it shows
# that the sentence goes on.
CONTINUATION = re.compile(rf"\s*(?:もしくは|(?!{_OPENERS})(?:{_PARTICLES}))")
