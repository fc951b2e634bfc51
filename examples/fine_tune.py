"""Fine-tunes SmolLM2-135M on exported play with TRL, and writes a GGUF file that can be entered.

It needs `pip install trl`. docs/training.md has the commands around it, and what came of them.

    python fine_tune.py champion.jsonl tuned.gguf --minutes 30
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from datasets import load_dataset
from huggingface_hub import hf_hub_download
from safetensors.torch import save_file
from transformers import TrainerCallback
from trl import SFTConfig, SFTTrainer

# This converter knows only SmolLM2. For another model, use llama.cpp's convert_hf_to_gguf.py.
from robotwars_agents.models.embedded.convert import SOURCE_FILES, convert

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LEARNING_RATE, BATCH = 3e-4, 2
TRAINED_LAYERS = 8  # Training only the top ones is much quicker on a processor.


class TimeLimit(TrainerCallback):
    """Lowers the learning rate as the time runs out, and then stops."""

    def __init__(self, minutes: float) -> None:
        self.seconds, self.began = 60 * minutes, time.monotonic()

    def on_step_begin(self, args, state, control, optimizer, **_) -> None:
        left = max(0.0, 1 - (time.monotonic() - self.began) / self.seconds)
        for group in optimizer.param_groups:
            group["lr"] = LEARNING_RATE * min(left, (state.global_step + 1) / 5)
        control.should_training_stop = not left


def main(examples: Path, target: Path, minutes: float) -> None:
    data = load_dataset("json", data_files=str(examples), split="train")
    with TemporaryDirectory() as scratch:
        settings = SFTConfig(
            output_dir=scratch,
            max_length=None,  # By default TRL cuts an example at 1,024 tokens, answer and all.
            per_device_train_batch_size=BATCH,
            num_train_epochs=100,  # The time limit ends it.
            bf16=torch.cuda.is_available(),
            gradient_checkpointing=False,
            model_init_kwargs={"dtype": torch.float32},
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        trainer = SFTTrainer(
            MODEL, settings, train_dataset=data.select_columns(["prompt", "completion"])
        )
        trainer.model.requires_grad_(False)
        trainer.model.model.layers[-TRAINED_LAYERS:].requires_grad_(True)
        trainer.add_callback(TimeLimit(minutes))
        trainer.train()
        print(f"Trained on {BATCH * trainer.state.global_step:,} examples, of {len(data):,}.")

        source = {name: Path(hf_hub_download(MODEL, name)) for name in SOURCE_FILES}
        source["model.safetensors"] = Path(scratch, "model.safetensors")
        weights = {
            name: each.detach().bfloat16() for name, each in trainer.model.named_parameters()
        }
        save_file(weights, source["model.safetensors"])
        convert(source, target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("examples", type=Path, help="from export --as prompt-completion --brief")
    parser.add_argument("target", type=Path, help="the .gguf file to write")
    parser.add_argument("--minutes", type=float, default=30)
    main(**vars(parser.parse_args()))
