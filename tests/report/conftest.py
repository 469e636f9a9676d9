import pytest
from toys import Linear, attack_given

HOSTILE = (
    "</script><script>document.title='owned'</script><img src=x onerror=alert(1)> <!-- "
    "``` | [a](b) *c* {{ 7*7 }} $x$ \x1b[31m"
)


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """A run with every kind of row, and with markup wherever a user can put it."""
    model = Linear({"fine": -3, "<b>meh</b>": -3, "so": -1.2, "dire": -9, "sour": 12, "top": 1}, 2)
    long = "Opening words. " + "Filler goes here. " * 60 + "A great end"
    cases = [
        ("𝒳 🙂 Café  was\tgreat today", "good", {4: ["fine"]}),  # noqa: RUF001
        (f"=1+1 great {HOSTILE}", "good", {1: ["<b>meh</b>"]}),
        ("very very nice and warm and kind too", "good", {0: ["so"], 1: ["so"]}),
        (long, "good", {183: ["fine"]}),
        ("top and great", "good", {2: ["dire"]}),
        ("a dire meal", "bad", {2: ["sour"]}),
        ("a steady meal", "good", {1: ["solid"]}),
        ("dire indeed", "good", {}),
        ("no label", "", {}),
    ]
    rows = [{"text": text, "label": label, "substitutes": given} for text, label, given in cases]

    def predict(texts):
        return model(texts)

    predict.__name__ = "<i>my|model</i>"
    return attack_given(predict, rows, search="exhaustive", out=tmp_path_factory.mktemp("run"))
