"""Teaching the Vosk model the telephone, once, with speech in the default Piper voice."""

import logging
import os
import shutil
import subprocess
import sys

from atisline.cache import is_intact
from atisline.errors import UserError
from atisline.recognizer.adaptation.kaldi_model import is_adaptable
from atisline.recognizer.model_files import ACOUSTIC_MODEL, adapted_network
from atisline.recognizer.opening import SpeechModel
from atisline.resident import ONE_THREAD
from atisline.server.settings import Settings
from atisline.tts.piper_engine import DEFAULT_VOICE, find_piper_voice

TRAINER = "atisline.recognizer.adaptation.training"

log = logging.getLogger(__name__)


def ensure_adapted(model: SpeechModel, settings: Settings) -> None:
    """Leave the adapted network in the cache, where `open_recognizer` looks for it, if one can."""
    folder, cache_dir = model.vosk_folder, settings.cache_dir
    if not (folder and settings.adapt):
        return
    if is_intact(adapted := adapted_network(folder, cache_dir).parent):
        return
    if adapted.exists():  # damaged, and not to be used even if no other can be made
        shutil.rmtree(adapted, ignore_errors=True)
    try:
        if not is_adaptable((folder / ACOUSTIC_MODEL).read_bytes()):
            raise UserError("its network is not built like that of vosk-model-small-en-us-0.15")
        voice = find_piper_voice(DEFAULT_VOICE, cache_dir)
    except UserError as error:
        log.warning("The Vosk model is not adapted to the telephone, and mishears more: %s", error)
        return
    # In a child process, which takes its memory with it.
    command = [sys.executable, "-P", "-m", TRAINER, *map(str, (folder, voice, cache_dir))]
    if subprocess.run(command, env=os.environ | ONE_THREAD, stdout=subprocess.DEVNULL).returncode:
        raise UserError(
            f"the Vosk model could not be adapted: is {folder} damaged, or {cache_dir} full?"
        )
