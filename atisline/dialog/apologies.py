"""What the line says when the server itself has failed. None of it needs the database."""

from dataclasses import dataclass
from datetime import datetime

from atisline.dialog.prompts import Prompts
from atisline.dialog.replies import People
from atisline.dialog.saying import Words
from atisline.dialog.turns import Caller, HangUp, Step, Transfer


@dataclass(frozen=True)
class Apologies:
    prompts: Prompts
    people: People

    def for_lost_words(self) -> Step[None]:
        """The call goes on, with its question put again."""
        return Step(None, self.prompts.say("sorry.not_understood"))

    def for_fault(self, caller: Caller, now: datetime) -> Step[None]:
        """The call ends: with a person, if one can be reached."""
        sorry = self.prompts.say("fault")
        if self.people.address is None or self.people.out_of_reach(caller, now):
            return self._leaving(sorry)
        words = sorry + self.prompts.say("person.transfer")
        return Step(None, words, ending=Transfer(self.people.address))

    def for_failed_transfer(self) -> Step[None]:
        return self._leaving(self.prompts.say("person.failed"))

    def phrases(self) -> Words:
        """Every phrase of these, to be kept ready, since the voice may be what fails."""
        ours = self.prompts.say("fault") + self.prompts.say("person.transfer")
        return ours + self.for_lost_words().phrases + self.for_failed_transfer().phrases

    def _leaving(self, lead: Words) -> Step[None]:
        contact = self.people.contact(self.prompts)
        return Step(None, lead + self.prompts.say("call_again") + contact, ending=HangUp())
