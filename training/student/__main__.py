"""Distil the student, and write it into the package. Run it again to go on after a stop.

python -m training.student DATA FOLDER

FOLDER keeps the teacher's targets (3 GB) and the checkpoint. Then fit the profile `turbo` again.
"""

import argparse
import json
import shutil
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from attentionrank import Extractor
from attentionrank.model.source import STUDENT, locate
from attentionrank.model.word_head import load_word_head
from training.student import network
from training.student.encoder import train_encoder
from training.student.meaning import MeaningHead, train_meaning, word_vectors
from training.student.network import Student
from training.student.targets import PARTS, load_lessons, make_lessons
from training.train_pos_head import Design
from training.train_word_head import MODEL, save
from training.tuning_sets import DATA


def piece_vectors(folder: Path) -> tuple[Tensor, Tensor]:
    """The teacher's table of word pieces, and its vector of each piece as a text of its own."""
    table = load_file(locate(MODEL).folder / "model.safetensors")[
        "embeddings.word_embeddings.weight"
    ]
    if not (path := folder / "pieces.npy").exists():
        embedder = Extractor(language="en", device="cpu").embedder("en")
        np.save(path, [embedder.of_ids((101, piece, 102)) for piece in range(len(table))])
    return table, torch.from_numpy(np.load(path))


def write(student: Student, head: MeaningHead) -> None:
    folder = DATA / "student"
    folder.mkdir(exist_ok=True)
    config = {
        "model_type": "bert",
        "vocab_size": len(student.pieces.rest),
        "type_vocab_size": 1,
        "hidden_size": network.WIDTH,
        "num_hidden_layers": network.LAYERS,
        "num_attention_heads": network.HEADS,
        "intermediate_size": network.INNER,
        "max_position_embeddings": network.POSITIONS,
        "layer_norm_eps": 1e-5,
        "has_meaning_head": True,
    }
    (folder / "config.json").write_text(json.dumps(config, indent=2) + "\n")
    shutil.copyfile(locate(MODEL).folder / "tokenizer.json", folder / "tokenizer.json")
    save_file(student.as_bert() | head.as_stored(), folder / "model.safetensors", {"format": "pt"})
    (folder / "model.safetensors").chmod(0o644)  # The library makes it private.
    design = Design(STUDENT, list(network.HEAD_LAYERS), network.HEAD_UNITS, epochs=0)
    save("english-student", design, list(load_word_head("english").classes), student.head)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--parts", type=int, default=PARTS, help=f"of the text, up to {PARTS}")
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # For weights that repeat.
    torch.manual_seed(0)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    make_lessons(arguments.data, arguments.folder, arguments.parts)
    parts, (table, alone) = load_lessons(arguments.folder), piece_vectors(arguments.folder)
    features = torch.cat([(x - x.mean(dim=0)) / x.std() for x in (table, alone)], dim=1)
    shown = [lesson for part in parts.values() for lesson in part]
    student = Student(features, shown[0].scores.shape[1])
    train_encoder(student, shown, arguments.epochs, arguments.folder / "encoder.pt")
    lessons = [lesson for name, part in parts.items() if name != "hard" for lesson in part]
    texts = torch.from_numpy(np.stack([lesson.meaning for lesson in lessons[::10]])).float()
    head = MeaningHead(features, alone, texts)
    train_meaning(head, lessons, word_vectors(student, lessons), epochs=6)
    write(student, head)


if __name__ == "__main__":
    main()
