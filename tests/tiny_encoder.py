"""An encoder with random weights in a folder, which is quick and needs no download."""

import string


def tiny_encoder(folder, seed=0):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = list(string.ascii_lowercase)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{x}" for x in letters)]
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        network = BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes))
    network.save_pretrained(folder)
    BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    return str(folder)
