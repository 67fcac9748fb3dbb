"""A line that is not about flights, small enough to train in a few seconds."""

from tests.support.folders import write_files

FILES = {
    "values/slots.toml": """
[lists.person]
files = ["values/people.csv"]
value = "person"
within = "team"

[lists.team]
files = []
value = "team"

[slots]
person = { kind = "name", list = "person" }
day = { kind = "date" }
urgent = {}
""",
    "values/people.csv": (
        "person,team,aliases,weight\nAda Moore,Sales,Ada,2\nAda Moore,Support,,\nBen Hall,Sales,,\n"
    ),
    "values/keywords.csv": "slot,value,phrases\nurgent,true,at once|[right] now\n",
    "sentences/all.txt": """
<day> = today|tomorrow|next (monday|friday)
<politely> = [hello] <sentence> [please]

@call frame=politely each=30
(call|put me through to) {person} [30% {urgent}]
i need to talk to {person: $person [in $team]}

@meet frame=politely each=30
(book|set up) a meeting with {person} {day}
can i see {person} {day}

@meet asked=day
{day}
""",
}


def write_line(folder, **replaced):
    return write_files(folder, FILES, **replaced)
