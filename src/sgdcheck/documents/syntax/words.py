"""What the words in a display do to the relation that follows them."""

import re

CONDITION = re.compile(
    r"\W*(?:(?:for\s*(?:all|any|every|each)?|if|when(?:ever)?|provided(?: that)?|given|assuming|as long as"
    r"|si|pour(?: tou[ts])?|lorsque|quand|falls|wenn|für(?: alle)?|para(?: todo)?|cuando)\b"
    r"|对于?(?:所有|任意)?的?|当|若|如果)\s*(.*?)\W*",
    re.IGNORECASE | re.DOTALL,
)
"""It is a condition. The group holds any further words, which cannot be read."""

QUALIFIER = re.compile(
    r"\W*(unless|only|iff|or(?! equiv)|with (\w+ )?prob|w\.?h?\.?p\b|s\.t\.|subject|such|in (prob|dist|law|gen))",
    re.IGNORECASE,
)
"""The claim is weaker than its formula says."""

_JOIN = (
    r"and|so|thus|hence|then|therefore|but|while|i\.e|so that|that is|similarly|likewise|consequently"
    r"|(?:or )?equivalently|(?:which|this) (?:gives|implies|yields|means|shows)(?: that)?|giving|we (?:get|have|obtain)"
    r"|et|donc|d'où|und|also|daher|且|和|以及|所以|因此|即|则|从而|故|于是|同理|并且"
)
_WHERE = "where|with|où|wobei|其中"
JOINS = re.compile(rf"\W*(?:(?:{_JOIN}|{_WHERE})\W*){{0,3}}", re.IGNORECASE)
"""It is a relation of its own."""

WHERE = re.compile(rf"\W*(?:{_WHERE})?\W*", re.IGNORECASE)
"""It may be a side condition too, as after a comma."""

AND = re.compile(r"\W*(?:and|et|und|且|和|以及|并且)\W*", re.IGNORECASE)
"""It is of the same kind as the one before."""

REASON = re.compile(r"\W*(?:(?:by|since|because|as|using|from|car|puisque|par|weil|da|nach)\b|由|因为|根据)", re.I)
"""It is part of a remark."""
