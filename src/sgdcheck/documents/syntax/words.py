"""What the words in a display do to the relations beside them.

Words are dropped only if they are known to join claims or to give a reason. All others leave their link unchecked.
"""

import re

_PUNCTUATION = r"[\s.,;:()\[\]，。；：、（）]*"

CONDITION = re.compile(
    rf"{_PUNCTUATION}(?:(?:for\s*(?:all|any|every|each)?|if|when(?:ever)?|provided(?: that)?|given|assuming|as long as"
    r"|si|pour(?: tou[ts])?|lorsque|quand|falls|wenn|für(?: alle)?|para(?: todo)?|cuando)\b"
    rf"|对于?(?:所有|任意)?的?|当|若|如果)\s*(.*?){_PUNCTUATION}",
    re.IGNORECASE | re.DOTALL,
)
"""It is a condition. The group holds any further words, which cannot be read."""

_JOIN = (
    r"and|so|thus|hence|then|therefore|but|while|i\.e|so that|that is|similarly|likewise|consequently|now|finally"
    r"|moreover|furthermore|namely|in particular|(?:note|recall|observe)(?: that)?|let|define|(?:or )?equivalently"
    r"|(?:which|this) (?:gives|implies|yields|means|shows)(?: that)?|giving|we (?:get|have|obtain)"
    r"|from which|as well as"
    r"|et|donc|d'où|und|also|daher|且|和|以及|所以|因此|即|则|从而|故|于是|同理|并且|可得|得|有|令|记"
)
_WHERE = "where|with|où|wobei|其中"
JOINS = re.compile(rf"{_PUNCTUATION}(?:(?:{_JOIN}|{_WHERE}){_PUNCTUATION}){{0,3}}", re.IGNORECASE)
"""It is a relation of its own."""

WHERE = re.compile(rf"{_PUNCTUATION}(?:{_WHERE})?{_PUNCTUATION}", re.IGNORECASE)
"""It may be a side condition too, as after a comma."""

AND = re.compile(rf"{_PUNCTUATION}(?:and|as well as|et|und|且|和|以及|并且){_PUNCTUATION}", re.IGNORECASE)
"""It is of the same kind as the one before."""

ALSO = re.compile(r"as well as", re.IGNORECASE)
"""After a condition: it is a second case."""

THEN = re.compile(rf"{_PUNCTUATION}(?:then|alors|dann|entonces|则|那么)", re.IGNORECASE)
"""The condition before it is its own."""

TURNS = re.compile(r"^\.|\b(?:but|while|moreover|furthermore|in particular|finally|now)\b", re.IGNORECASE)
"""It starts another statement, which need not share the conditions of the one before."""

LET = re.compile(rf"{_PUNCTUATION}(?:let|令){_PUNCTUATION}", re.IGNORECASE)
"""It is a definition, or else a supposition."""

FOR_ALL = re.compile(r"\b(?:all|any|every|each|tou[ts]|alle|todo)\b|所有|任意", re.IGNORECASE)
"""In a condition: its names range anew."""

SUPPOSES = re.compile(r"\b(?:if|when(?:ever)?|provided|unless|assum(?:e|ing)|suppos\w+)\b|若|如果", re.IGNORECASE)
"""In a sentence between rows: the rows below hold only under a condition."""

GOES_ON = re.compile(r"(?:is|are|was|does|has|plus|minus|times|divided|multiplied)\b", re.IGNORECASE)
"""After a formula: it is the subject of these words, or they add to it."""

TERMS = re.compile(
    r"\b(?:plus|minus|times|twice|squared|h\.?o\.?t|(?:high|low)(?:er)?[ -]order)\b|高阶|常数|倍"
    r"|^\W*(?:an? |some )?const\w*(?: terms?| factors?)?\W*$",
    re.IGNORECASE,
)
"""In the margin: they may stand for more of the formula."""

REASON = re.compile(
    rf"{_PUNCTUATION}(?:(?:by|since|because|as|using|use|from|via|due to|see|cf|car|puisque|par|weil|da|nach)\b"
    r"|由|因为|根据|利用)",
    re.IGNORECASE,
)
"""It is part of a remark."""

_QUALIFIER = re.compile(
    r"\b(?:false|wrong|incorrect|invalid|untrue|fails?|impossible|absurd|contradict\w*|faux|falsch"
    r"|violated|by (?:at (?:least|most)|(?:more|less) than|an? (?:\w+ )?(?:factor|margin))"
    r"|(?:not|n't) (?:\w+ )?(?:true|hold|valid|correct|always|necessarily)"
    r"|with (?:\w+ )?prob\w*|w\.?h?\.?p|in (?:prob\w*|dist\w*|law|general|expectation|mean|the limit)|on average"
    r"|asymptotic\w*|approx\w*|up to|neglecting|ignoring|eventually|sometimes|conversely|vice versa|necessary and"
    r"|uniformly (?:in|over)|(?:absolute|universal) constant"
    r"|attained|reversed|floating.point|too(?=\W*$)|equality|strict(?:ly)?|tight|sharp"
    # These take a hypothesis away, or give a sign another meaning.
    r"|without(?! loss| replacement)|irrespective|regardless|unnecessary|(?:not|no longer) (?:needed|required)"
    r"|(?:drop|remov|relax)\w* (?:\w+ ){0,2}(?:assumption|hypothesis|condition)s?"
    r"|complex|real(?=\W*$)|an equivalence|(?:integer|fractional) part|hadamard product"
    r"|whichever|despite|arbitrary depend\w+|pairwise distinct|nuclear norm|(?:binary|decimal) log\w*|integer division"
    r"|mod(?:ulo)?|(?:element|entry|component|coordinate)[ -]?wise)\b|不成立|错误|矛盾|近似|概率|逐[元分]"
    # These open a remark on what a name or an operator ranges over, or on which norm, law or logarithm is meant.
    r"|^\W*(?:(?:all |both )?(?:\w+ )?taken )?(?:over|on(?! the (?:one|other) hand)|within|among"
    r"|(?:restrict|constrain)ed|condition\w+ on|with respect to|w\.?r\.?t"
    r"|(?:logs? |logarithms? )?(?:in |to )?(?:the )?base(?! case)"
    r"|in (?:the|any|every)(?:\W*$| .*norm)|(?:dual |max |sup |nuclear |weighted )?norm(?=\W*$)|bits|matrices"
    r"|(?<=\()and|any|arbitrary|also for|(?:non-?\w+|dependent|correlated|biased|general) case"
    r"|under .*(?:law|measure|distribution))\b",
    re.IGNORECASE,
)
_RESTRICTION = re.compile(
    r"\b(?:no|not|never|non|nicht|cannot|unless|only|iff|if|when(?:ever)?|or(?! equiv)|otherwise|except|some|exists?"
    r"|s\.t|subject|such|suppose|assume)\b|n't|不(?!等式)|未必|否则|仅|或|存在",
    re.IGNORECASE,
)
_WIDENS = re.compile(
    rf"{FOR_ALL.pattern}|\b(?:arbitrary|regardless|whatever|without|even)\b|任何|无论|无需", re.IGNORECASE
)
_SUBJECT = re.compile(
    r"\b(?:lemma|theorem|thm|proposition|corollary|def|assumption|hypothesis|eqn?|rule|property|law|formula|bound|step"
    r"|case|fact|claim|algebra|update|tower|convex|concave|smooth|independent|indep|unbiased|symmetry|i\.?i\.?d|qed"
    r"|a\.s|almost surely|always|expand|simplify|rearrange|substitute|\w{3,}(?:ity|ness|ence|tion|sion|ing))\b"
    r"|引理|定理|定义|假设|式|性|法则|代入|展开|求和|期望|整理|化简|移项|独立|无偏|凸|光滑",
    re.IGNORECASE,
)
_PERSON = re.compile(r"\b[A-Z](?:\w{2,}|[-–.]?[A-Z])")
_LABEL = re.compile(r"[A-Z]?\d+[a-z]?'?|[a-zA-Z]|[ivx]+|[IVX]+|\*+|\\dagger")
_EQUALITY_CASE = re.compile(r"with equality (?:iff?|when|only)\b.*", re.IGNORECASE)


def qualifies(words: str) -> bool:
    """Whether the words deny or change the claim, as "in expectation" does. A reason may hold a "not" of its own."""
    words = _EQUALITY_CASE.sub("", words)  # a further claim, which leaves the inequality as it is
    return bool(_QUALIFIER.search(words) or (_RESTRICTION.search(words) and not REASON.match(words)))


def changes_claim(words: str) -> bool:
    """Whether a sentence does more than restrict the claim, as "this is false" and "at any step size" do."""
    return bool(_QUALIFIER.search(_EQUALITY_CASE.sub("", words)) or _WIDENS.search(words))


def after_reason(words: str) -> int | None:
    """Where a reason ends and the next clause begins, as in "by Lemma 1, if" and "by Lemma 1, and"."""
    cut = re.search(r"[,;][^,;]+$|\s(?=(?:if|when|provided)$)", words) if REASON.match(words) else None
    if cut is None:
        return None
    rest = words[cut.start() :]
    opening = CONDITION.fullmatch(rest)
    is_clause = not opening[1] if opening else JOINS.fullmatch(rest) and not WHERE.fullmatch(rest)
    return cut.start() if is_clause else None


def is_label(words: str) -> bool:
    """Whether it numbers a line or a step, as `3.1`, `(ii)` and `*` do."""
    parts = re.findall(r"[^\s.,()\[\]]+", words)
    return bool(parts) and all(_LABEL.fullmatch(part) for part in parts)


def names_a_reason(words: str) -> bool:
    """Whether the words only say why, as "by Lemma 2", "linearity" and "Cauchy-Schwarz" do."""
    is_reference = "(*)" in words or (words.lstrip().startswith("(") and is_label(words))
    is_named = is_reference or REASON.match(words) or _SUBJECT.search(words) or _PERSON.search(words)
    return bool(is_named) and not qualifies(words) and not _EQUALITY_CASE.search(words)
