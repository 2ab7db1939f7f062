"""Encoders with random weights in a folder, which are quick and need no download."""

import string


def tiny_encoder(folder, seed=0, architecture="BertModel", **settings):
    import torch
    import transformers

    letters = list(string.ascii_lowercase)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{x}" for x in letters)]
    kind = getattr(transformers, architecture)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    if architecture.startswith("XLNet"):
        sizes = {"d_model": 16, "d_inner": 16, "n_head": 1}
    config = kind.config_class(vocab_size=len(pieces), num_hidden_layers=1, **sizes, **settings)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        kind(config).save_pretrained(folder)
    vocabulary = {piece: n for n, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return str(folder)


def with_own_layers(folder, pooling="cls", dense=False, **settings):
    """Save a tiny encoder as sentence-transformers does, and give that library's model."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer

    network = Transformer(tiny_encoder(folder.with_name("plain"), initializer_range=0.5))
    layers = [network, Pooling(16, pooling), *[Dense(16, 5)] * dense]
    model = SentenceTransformer(modules=layers, device="cpu", **settings)
    model.save(str(folder), create_model_card=False)
    return model


def rename_weights(folder):
    """Give the weights the names that they have when a wrapper of the user's own saves them."""
    from safetensors.torch import load_file, save_file

    weights = load_file(file := f"{folder}/model.safetensors")
    save_file({f"wrapped.{name}": each.clone() for name, each in weights.items()}, file)
