"""The settings of a pre-training run, as the [pretraining] section of a config gives them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from confection import Config
from pydantic import BaseModel, ConfigDict, Field, ValidationError


class Settings(BaseModel):
    """docs/pretraining.md explains each setting."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    base: str
    from_scratch: bool
    layers: int = Field(ge=1)
    new_character_count: int = Field(ge=0)
    length: int = Field(ge=16)
    mask_rate: float = Field(gt=0, lt=1)
    whole_terms: bool
    batch_size: int = Field(ge=1)
    epochs: float = Field(gt=0)
    minutes: float = Field(ge=0)
    learn_rate: float = Field(gt=0)
    warmup: float = Field(gt=0, lt=1)
    dropout: float = Field(ge=0, lt=1)
    precision: Literal["auto", "bf16", "fp32"]
    loaders: int = Field(ge=0)
    checkpoint_minutes: float = Field(ge=0)
    held_out_examples: int = Field(ge=1)
    seed: int = Field(ge=0)


def read_settings(config: str | Path, overrides: Sequence[str] = ()) -> Settings:
    """The settings of a config file, or of a packaged one by name, with `name=value` overrides."""
    packaged = {file.stem: file for file in Path(__file__).with_name("data").glob("*.cfg")}
    path = packaged.get(str(config), Path(config))
    if not path.is_file():
        raise ValueError(f"The config {path} does not exist.")
    values = dict(Config().from_disk(path).get("pretraining", {}))
    values.update(override.partition("=")[::2] for override in overrides)
    try:
        return Settings(**values)
    except ValidationError as error:
        faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        raise ValueError(f"Bad settings in [pretraining] of {path}. {faults}") from None
