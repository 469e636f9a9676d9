import pytest
import torch

from wordflip.pretrained import load_pretrained
from wordflip.quality.fluency import Perplexity

MODEL = "distilbert/distilgpt2"


def test_perplexity_is_each_texts_own_mean_loss():
    texts = ["The film was good.", "Good was film the, so and.", "Hi", ""]
    tokenizer, model = load_pretrained("AutoModelForCausalLM", MODEL, "cpu")
    ids = [tokenizer(text, return_tensors="pt")["input_ids"] for text in texts[:2]]
    expected = [pytest.approx(model(i, labels=i).loss.exp().item(), rel=1e-3) for i in ids]
    assert Perplexity(MODEL).score(texts) == [*expected, None, None]


def test_a_long_text_has_every_token_counted_once(tmp_path):
    from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    torch.manual_seed(0)
    # Without layers or positions it is a bigram model, so windows must not change the result.
    model = GPT2LMHeadModel(GPT2Config(n_layer=0, n_embd=4, n_head=1, n_positions=8)).eval()
    model.requires_grad_(False)
    model.transformer.wpe.weight.zero_()
    model.transformer.wte.weight.normal_()
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    text = (
        "One text that is far longer than the eight tokens which this small model can read at once."
    )
    ids = torch.tensor(tokenizer(text)["input_ids"])
    loss = torch.nn.functional.cross_entropy(model(ids[:-1, None]).logits[:, 0], ids[1:])
    assert Perplexity(str(tmp_path)).score([text]) == [pytest.approx(loss.exp().item(), rel=1e-4)]
