import os
import subprocess
import sys

import psutil
import pytest

KERNELS = """
import sys
import numpy as np
from numba.core.runtime import rtsys
from atisline.models.kernel import kernel

@kernel
def doubled(values):
    return np.array([2 * value for value in values])

for kind in sys.argv[1:]:
    print(doubled(np.arange(3, dtype=kind)).sum(), rtsys._init, end=" ")
print("scipy.linalg" in sys.modules)
"""


def test_a_kernel_from_the_cache_does_not_ready_the_compiler(tmp_path):
    (script := tmp_path / "kernels.py").write_text(KERNELS)

    def run(*kinds):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, script, *kinds], env=environment, text=True)

    assert run("int64").split() == ["6", "True", "False"]
    assert run("int64", "float64").split() == ["6", "False", "6.0", "True", "False"]


@pytest.mark.call
def test_no_process_loads_a_heavy_library_that_it_has_no_use_for(server):
    main = psutil.Process(server.process.pid)
    hearing, voice = next(server.workers("hearing")), next(server.workers("voice"))

    def loaded(process, *names):
        paths = " ".join(part.path for part in process.memory_maps())
        return {name for name in names if name in paths}

    assert loaded(main, "numpy", "onnxruntime", "libvosk", "/scipy/") == {"numpy"}
    assert loaded(
        hearing, "libvosk", "onnxruntime", "sqlite", "charset_normalizer", "_asyncio"
    ) == {"libvosk"}
    assert not loaded(voice, "pydantic", "_asyncio", "llvmlite")
