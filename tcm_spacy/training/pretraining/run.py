"""Pre-train a BERT on a corpus of cases, and write it as a Hugging Face folder.

This is `tcm-spacy train encoder`. On several GPUs, start it with
`torchrun --nproc-per-node gpu -m tcm_spacy.cli train encoder`.
"""

import json
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
import typer
from torch import Tensor, distributed, nn
from torch.utils.data import DataLoader

from tcm_spacy.core.extras import needs
from tcm_spacy.core.nn.pretrained import has_fast_bf16
from tcm_spacy.text.terms import builtin_finder
from tcm_spacy.training.pretraining.examples import Batches, Cases
from tcm_spacy.training.pretraining.model import Objectives, load_base
from tcm_spacy.training.pretraining.settings import Settings, read_settings

with needs("transformers"):
    from transformers.utils import logging

CHECKPOINT = "checkpoint.pt"
INTERRUPTED = 75  # EX_TEMPFAIL: run the same command again to go on
# A resumed run may change these without changing what is learnt.
_FREE_SETTINGS = {"loaders", "checkpoint_minutes", "precision"}


@dataclass
class Progress:
    """How far a run has come. `seconds` counts updates alone, not loading or saving."""

    step: int = 0
    seconds: float = 0.0
    wordpieces: int = 0
    before: dict[str, float] = field(default_factory=dict)
    after: dict[str, float] = field(default_factory=dict)


class Pretraining:
    """One process of a run. Under torchrun each process takes a share of every batch."""

    def __init__(self, settings: Settings, corpus: Path, out: Path) -> None:
        self.settings, self.out = settings, out
        self.cases, self.dev_cases = Cases(corpus / "train.jsonl"), Cases(corpus / "dev.jsonl")
        self.rank = distributed.get_rank() if distributed.is_initialized() else 0
        self.processes = distributed.get_world_size() if distributed.is_initialized() else 1
        if settings.batch_size % self.processes:
            raise ValueError(f"batch_size must be a multiple of the {self.processes} processes.")
        self.device = _device()
        torch.manual_seed(settings.seed)
        self.model, self.tokenizer = load_base(settings, self.cases.counts)
        self.objectives = Objectives(self.model).to(self.device)
        matrices = [p for p in self.model.parameters() if p.ndim > 1]
        vectors = [p for p in self.model.parameters() if p.ndim <= 1]
        self.optimizer = torch.optim.AdamW(matrices, eps=1e-6, weight_decay=0.01, fused=True)
        self.optimizer.add_param_group({"params": vectors, "weight_decay": 0.0})
        per_step = settings.batch_size * settings.length
        self.steps = math.ceil(settings.epochs * self.cases.characters / per_step)
        self.progress = Progress()
        self._identity = {
            **settings.model_dump(exclude=_FREE_SETTINGS),
            "corpus": self.cases.characters,
        }
        out.mkdir(parents=True, exist_ok=True)

    def run(self, stop: threading.Event) -> bool:
        """Train, and return whether the run finished. If `stop` is set, save a checkpoint first."""
        if (self.out / CHECKPOINT).exists():
            self._resume()
        else:
            self.progress.before = self._accuracy()
        if not self._train(stop):
            return False
        if self.rank == 0:
            self.progress.after = self._accuracy()
            self.model.save_pretrained(self.out)
            self.tokenizer.save_pretrained(self.out)
            report = {**asdict(self.progress), "settings": self.settings.model_dump()}
            (self.out / "pretraining.json").write_text(json.dumps(report, indent=2))
            (self.out / CHECKPOINT).unlink(missing_ok=True)
            self._say(json.dumps(asdict(self.progress)))
        return True

    def _train(self, stop: threading.Event) -> bool:
        progress, settings = self.progress, self.settings
        network: nn.Module = self.objectives.train()
        if self.processes > 1:
            network = nn.parallel.DistributedDataParallel(network)
        saved_at = progress.seconds
        clock = time.monotonic()
        for batch in self._training_batches():
            loss = self._update(network, batch)
            # The processes must agree on the time and on stopping, or one would wait for ever.
            elapsed = (time.monotonic() - clock) / self.processes
            shared = torch.tensor([elapsed, stop.is_set(), int(batch["attention_mask"].sum())])
            if self.processes > 1:
                shared = shared.to(self.device)
                distributed.all_reduce(shared)
            clock = time.monotonic()
            seconds, stopping, wordpieces = shared.tolist()
            progress.step += 1
            progress.seconds += seconds
            progress.wordpieces += int(wordpieces)
            if progress.step % 100 == 0:
                self._say(f"step {progress.step}, {self._share_done():.1%}, loss {loss:.3f}")
            if self._share_done() >= 1:
                break
            if stopping or progress.seconds - saved_at >= 60 * settings.checkpoint_minutes:
                self._save()
                saved_at, clock = progress.seconds, time.monotonic()
            if stopping:
                return False
        return True

    def _update(self, network: nn.Module, batch: dict[str, Tensor]) -> Tensor:
        settings, done = self.settings, self._share_done()
        slope = min(done / settings.warmup, (1 - done) / (1 - settings.warmup))
        for group in self.optimizer.param_groups:
            group["lr"] = settings.learn_rate * max(slope, 0.01)
        # Dropout then depends on the step alone, as the batch does.
        torch.manual_seed(hash((settings.seed, self.progress.step, self.rank)))
        with self._autocast():
            loss = network(self._on_device(batch))
        loss.backward()
        nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss.detach()

    def _share_done(self) -> float:
        limit = 60 * self.settings.minutes or math.inf
        return max(self.progress.step / self.steps, self.progress.seconds / limit)

    def _training_batches(self) -> Iterator[dict[str, Tensor]]:
        settings, processes = self.settings, self.processes
        batches = Batches(
            self.cases,
            self.tokenizer,
            batch_size=settings.batch_size // processes,
            length=settings.length,
            mask_rate=settings.mask_rate,
            seed=settings.seed,
            find_terms=lexicon_terms if settings.whole_terms else None,
        )
        order = range(self.progress.step * processes + self.rank, self.steps * processes, processes)
        return iter(
            DataLoader(
                batches,
                batch_size=None,
                sampler=order,
                num_workers=settings.loaders,
                worker_init_fn=_outlive_stop_signals,
            )
        )

    def _accuracy(self) -> dict[str, float]:
        """Measure accuracy on the dev cases, always with the same characters masked."""
        size = min(16, self.settings.held_out_examples)
        batches = Batches(
            self.dev_cases,
            self.tokenizer,
            batch_size=size,
            length=self.settings.length,
            mask_rate=0.15,
            seed=0,
        )
        count = self.settings.held_out_examples // size
        with self._autocast():
            return self.objectives.accuracy(self._on_device(batches[i]) for i in range(count))

    def _save(self) -> None:
        if self.rank:
            return
        state = {
            "identity": self._identity,
            "progress": asdict(self.progress),
            "model": self.model.state_dict(),
            "optimizer": self.optimizer.state_dict(),
        }
        draft = self.out / f"{CHECKPOINT}.part"  # a kill while writing leaves the last one whole
        torch.save(state, draft)
        draft.replace(self.out / CHECKPOINT)
        self._say(f"Saved step {self.progress.step}, after {self.progress.seconds:.0f} s.")

    def _resume(self) -> None:
        path = self.out / CHECKPOINT
        state = torch.load(path, map_location="cpu", weights_only=True)
        if changed := [k for k, v in self._identity.items() if state["identity"].get(k) != v]:
            raise ValueError(
                f"{path} is from a run with another {', '.join(changed)}. "
                "Delete it, or write to another folder."
            )
        self.model.load_state_dict(state["model"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.progress = Progress(**state["progress"])
        self._say(f"Resuming from step {self.progress.step}.")

    def _on_device(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        return {name: tensor.to(self.device) for name, tensor in batch.items()}

    def _autocast(self) -> torch.autocast:
        precision = self.settings.precision
        enabled = precision == "bf16" or (precision == "auto" and has_fast_bf16(self.device))
        return torch.autocast(self.device.type, torch.bfloat16, enabled=enabled)

    def _say(self, message: str) -> None:
        if self.rank == 0:
            print(message, flush=True)


def lexicon_terms(folded: str) -> list[tuple[int, int]]:
    return [(match.start, match.end) for match in builtin_finder().find(folded)]


def _device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
    return torch.device("cpu")


def _outlive_stop_signals(_worker: int) -> None:
    """Leave the process group, so that Ctrl-C cannot kill a loader before the checkpoint."""
    if sys.platform != "win32":
        os.setpgrp()


def main(
    corpus: Path = typer.Argument(help="The folder that `train corpus` wrote."),
    out: Path = typer.Argument(help="A folder for the checkpoint, and then the model."),
    config: str = typer.Option("two_cores", help="two_cores, paper, or a config file of yours."),
    overrides: list[str] = typer.Option(
        [], "--set", metavar="NAME=VALUE", help="Change a setting. Repeat for several."
    ),
) -> None:
    """Pre-train a BERT on unlabelled cases. If it is stopped, the same command goes on."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    logging.set_verbosity_error()  # the layers that are left out would be listed one by one
    logging.disable_progress_bar()
    if "WORLD_SIZE" in os.environ:
        if torch.cuda.is_available():
            torch.cuda.set_device(_device())
        distributed.init_process_group("nccl" if torch.cuda.is_available() else "gloo")
    try:
        finished = Pretraining(read_settings(config, overrides), corpus, out).run(stop)
    finally:
        if distributed.is_initialized():
            distributed.destroy_process_group()
    if not finished:
        sys.exit(INTERRUPTED)
