import os
import sys
from pathlib import Path

from logitlab.running.threads import ONE_THREAD

os.environ.update(ONE_THREAD)  # tests run side by side, and BLAS threads would fight for the cores
os.environ["PYTHONPATH"] = str(Path(__file__).with_name("quick_imports"))
sys.path.insert(0, os.environ["PYTHONPATH"])
