"""What English grammar says of the way that some words stop.

An n-gram sees a few words, and knows only the line's own wording. But "the first flight" cannot end
a turn that began with "when does", and "you've got" can after "what else", on any line.
"""

import re
from enum import Enum, auto

from atisline.models.phrasing import UNLISTED_NAME


class Stop(Enum):
    CLOSED = auto()  # by "please", "instead" or the like
    PLAIN = auto()
    DOUBTFUL = auto()
    OPEN = auto()  # something is still owed


def _any(words: str) -> str:
    return f"(?:{'|'.join(word.replace('_', ' ') for word in words.split())})"


MAX_WORDS = 16  # the last ones, which bounds the patterns' backtracking

WORD = r"[\w']+"
DETERMINER = _any("a an the my your our their his her its another any some every each")
POINTER = _any("this that these those")
SUBJECT = _any("i we you he she they it there")
BE = _any("is are was were am be been")
MODAL = _any("do does did can could will would shall should might must doesn't don't can't won't")
WH = _any("what what's which where where's who who's how when why")
PREPOSITION = _any("""to from of in on at for with by about around between into onto out after
    before than through via until till as over toward towards near without under""")
LEADING = _any("""a an the my your our their its another every any some and or but because if
    whether so um uh er i we he she they i'm i'd i'll i've we're we'd we'll we've you're you've
    you'll it's that's there's what's that'll it'll let's who's where's how's very just only also
    really quite rather probably maybe actually not gonna wanna which whose how what when where who
    next never thank didn't""")
TRANSITIVE = _any("""want wants wanted need needs needed like love prefer get gets find give show
    tell list take make put bring send have has had got see hear know try use serve serves include
    includes say said mean meant think guess buy look looking check checking hoping trying wonder
    wondering thinking going planning calling interested reach visit visiting catch spell spelled
    let getting making taking changing booked suit speak talk read connect""")
# These are as often followed by where, when or what as not.
MOVING = _any("""fly flies flying go goes leave leaves leaving travel traveling travelling depart
    departs departing arrive arrives arriving come coming return returning heading headed book
    change cancel switch move modify pay call run start sounds looks""")
OTHER_VERB = _any("""cost costs land lands stop stops work works help runs end open close mind
    repeat transfer offer do sound seem operate live stay wait be""")
VERB = f"(?:{TRANSITIVE}|{MOVING}|{OTHER_VERB})"
ADJECTIVE = _any("""few cheap cheaper cheapest early earlier earliest late later latest first second
    third last next direct nonstop other different same new good best morning afternoon evening
    round one_way business class premium window aisle return least most little bit wrong right
    checked coming plane departure arrival short shortest fastest quickest""")
SMALL_NUMBER = _any("one two three four five six seven eight nine ten eleven twelve twenty thirty")
CLOSING = _any("please thanks instead though anyway yet already")
IDIOM = _any("""thank_you as_well at_all by_the_way for_me for_us with_me of_us will_do would_do
    please_do that'll_do hold_on hang_on that's_it that's_all think_so guess_so or_so why_not
    don't_know if_you_can if_possible as_possible on_a_second never_mind go_ahead""")
CLAUSE = rf"(?:^|\b{_any('and but so okay hi hello yes yeah no well um uh sorry wait actually')} )"
NAMED = rf"{DETERMINER}(?: {ADJECTIVE})* {WORD}"
THING = rf"(?:{SUBJECT}|{POINTER}(?: one| flight)?|any of {WORD}|{NAMED})"
ASKING = rf"\b{WH}(?: {WORD}){{0,3}} "
OBJECT_FIRST = r"(?:what|what's|which|how (?:much|many|long)|\w+est|all)\b.*"
DOER = _any("you you've i we it that one flight")
AUXILIARY = rf"(?:{BE}|{MODAL}|going to|gonna|likely to|supposed to|usually|normally)"
DOING = _any("got have do take find serve include bring say said use")

# The first that matches at the end of the words counts.
RULES = (
    (Stop.CLOSED, IDIOM),
    (Stop.PLAIN, UNLISTED_NAME),
    (Stop.PLAIN, r"(?<!')[a-z] [a-z]"),  # letters, though "a" and "i" are words too
    (Stop.PLAIN, rf"^(?:yes|yeah|no|nope) {SUBJECT} (?:{BE}|{MODAL}|have)"),
    (Stop.PLAIN, r"\w+ i (?:think|guess|suppose)"),
    (Stop.PLAIN, r"(?:day|week|one) (?:before|after)|in the \w+(?:ing|noon)"),
    (Stop.PLAIN, r"(?:the|a|my) \w+ (?:that )?(?:i|we) (?:booked|need|want|had)"),
    # What the last word wants came earlier: what else have you got; when does it get in
    (Stop.CLOSED, rf"{OBJECT_FIRST} {DOER} (?:{AUXILIARY} ){{0,3}}{DOING}"),
    (Stop.CLOSED, r"\w+est\b.* there is"),
    (Stop.CLOSED, rf"{WH}\b.*\b(?:{MODAL}|{BE})\b.* (?:get in|(?:that|it|one|flight) with)"),
    (Stop.CLOSED, rf"(?:where|which \w+|what (?:city|airport)) {MODAL} .* {MOVING} (?:to|from)"),
    (Stop.CLOSED, rf"(?:when|what time) {MODAL} .* {MOVING}"),
    (Stop.OPEN, f"{LEADING}|{PREPOSITION}|{BE}|{MODAL}|{TRANSITIVE}"),
    # No verb yet: when does the first flight; whether my flight
    (Stop.OPEN, rf"(?:{CLAUSE}|{ASKING}){MODAL}(?: (?!{VERB}\b){WORD})+"),
    (Stop.OPEN, rf"(?:whether|if)(?: (?!(?:{VERB}|{BE}|{MODAL}|\w+'s)\b){WORD})+"),
    # Only a subject: is the second one; which flights; my son
    (Stop.OPEN, rf"{CLAUSE}{BE} {THING}"),
    (Stop.OPEN, rf"(?:what|which|how)(?: many| \w+ of| of)? (?!else|{VERB}\b){WORD}"),
    (Stop.OPEN, rf"{CLAUSE}my {WORD}"),
    (Stop.OPEN, rf"between(?: (?!and\b){WORD})+"),
    (Stop.OPEN, r"(?:give|show|tell|find|get|book|put|let|send|read|wants?) (?:me|us)"),
    (Stop.OPEN, rf"make (?:it|that)|(?:a|an|any|some|my|your)(?: {ADJECTIVE})+"),
    (Stop.OPEN, r"the (?:twenty|thirty)"),
    (Stop.CLOSED, rf"\w+ {CLOSING}"),
    (Stop.PLAIN, r"the (?:cheap|earli|lat|short|fast|quick)est"),
    (Stop.PLAIN, r"(?:need|have|want|like|wanna)(?: to)? (?:book|change|cancel)"),
    (Stop.DOUBTFUL, rf"the(?: {ADJECTIVE})+|{MOVING}|{POINTER}|some(?:thing|time|where|one)"),
    (Stop.DOUBTFUL, _any("you down up off early later back a_week the_day the_one the_end")),
    (Stop.DOUBTFUL, r"(?:in|prefer|fly) (?:first|premium|business)|\w\w [a-z]"),
    (Stop.DOUBTFUL, rf"(?:{PREPOSITION}|{TRANSITIVE}|just|only) {SMALL_NUMBER}"),
)
PATTERNS = [(stop, re.compile(rf"\b(?:{pattern})$")) for stop, pattern in RULES]


def how_it_stops(text: str) -> Stop:
    last_words = " ".join(text.split()[-MAX_WORDS:])
    return next((stop for stop, pattern in PATTERNS if pattern.search(last_words)), Stop.PLAIN)
