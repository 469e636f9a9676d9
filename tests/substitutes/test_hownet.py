import lzma
import pickle
import zipfile

import pytest

from wordflip import resources
from wordflip.errors import InputError
from wordflip.substitutes import hownet
from wordflip.substitutes.builder import SpaceBuilder
from wordflip.substitutes.hownet import SememeLexicon
from wordflip.substitutes.settings import SpaceSettings

SHOW = "{shows|表演物}"
SENSES = [
    ("film", "noun", SHOW),
    (" movie ", "noun", SHOW),
    ("Movie", "noun", SHOW),
    ("Hollywood", "noun", SHOW),
    ("motion picture", "noun", SHOW),
    (");", "noun", SHOW),
    ("porno", "noun", SHOW),
    ("film", "noun", "{part|部件:whole={skin|皮}}"),
    ("membrane", "noun", '{skin|皮:modifier="part|部件"}'),
    ("peel", "noun", "{skin|皮}"),
    ("film", "verb", "{record|记录}"),
    ("shoot", "verb", "{record|记录}"),
    ("have", "verb", "{record|记录}"),
    ("tape", "noun", "{record|记录}"),
    ("child", "noun", "{human|人:{young|幼}}"),
    ("kid", "noun [2 informal]", "{human|人:{young|幼}}"),
    ("table", "noun", "{}"),
    ("cloud", "noun", "{}"),
    ("good", "adj", "{value|值}"),
    ("bad", "adj", "{value|值}"),
    ("fine", "adj", "{value|值}"),
]
TEXT = "".join(
    f"NO.={number}\nW_C=\nW_E={word}\nG_E={pos}\nDEF={sememes}\nRMK=\n\n"
    for number, (word, pos, sememes) in enumerate(SENSES)
)
PICKLE = pickle.dumps(
    {
        str(number): {"en_word": word, "en_grammar": pos, "Def": sememes}
        for number, (word, pos, sememes) in enumerate(SENSES)
    }
)


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return path


def archive(path, member=PICKLE):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("resources/HowNet_dict_complete", member)
    return path


@pytest.fixture
def toy(tmp_path):
    return {"substitutes": "sememe", "lexicon": str(write(tmp_path / "toy.txt", TEXT.encode()))}


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("We liked the film.", "film", {"movie", "membrane"}),  # every sense, in any sememe order
        ("They will film it.", "film", {"shoot"}),  # only the word's own part of speech
        ("They filmed it.", "filmed", {"shot"}),
        ("We saw two kids.", "kids", {"children"}),
        ("Kids are here.", "Kids", {"Children"}),
        ("We liked the MOVIES.", "MOVIES", {"FILMS"}),
        ("It is good.", "good", {"fine"}),  # the same sememes do not admit an antonym
        ("We liked the table.", "table", set()),  # empty sets match nothing
    ],
)
def test_substitutes_share_a_senses_sememes(offers, toy, text, word, expected):
    assert set(offers(text, **toy).get(word, ())) == expected


def test_mixed_adds_the_lexicon_to_wordnet(offers, tmp_path):
    records = "".join(f"W_E={w}\nG_E=noun\nDEF={SHOW}\n" for w in ("street", "passage"))
    lexicon = str(write(tmp_path / "toy.txt", records.encode()))
    assert {"passage", "avenue"} <= set(offers("We saw the street.", lexicon=lexicon)["street"])


@pytest.mark.parametrize(
    "make",
    [
        lambda folder: archive(folder / "resources.zip"),
        lambda folder: write(folder / "resources" / "HowNet_dict_complete", PICKLE).parents[1],
        lambda folder: write(folder / "HowNet.txt", TEXT.replace("\n", "\r\n").encode()).parent,
        lambda folder: write(folder / "toy.txt.xz", lzma.compress(TEXT.encode())),
    ],
)
def test_every_format_gives_the_same_lexicon(tmp_path, make):
    assert SememeLexicon(str(make(tmp_path))).related("film", "noun") == ["membrane", "movie"]


def test_the_name_hownet_fetches_the_archive_on_first_use(tmp_path, monkeypatch):
    fetched = []
    path = archive(tmp_path / "resources.zip")
    monkeypatch.setattr(resources, "fetch", lambda name: fetched.append(name) or path)
    lexicon = SememeLexicon("hownet")
    assert (lexicon.name, fetched) == ("HowNet", [])
    assert lexicon.related("film", "verb") == ["shoot"]
    assert fetched == ["hownet"]


def test_a_file_is_parsed_once_until_it_or_the_cache_changes(toy, private_cache, monkeypatch):
    parsed = []
    group = hownet._group
    monkeypatch.setattr(hownet, "_group", lambda records: parsed.append(1) or group(records))

    def related():
        return SememeLexicon(toy["lexicon"]).related("kid", "noun")

    assert related() == related() == ["child"] and len(parsed) == 1
    (cached,) = (private_cache / "parsed").iterdir()
    cached.write_text('{"noun": [["ki')
    assert related() == ["child"] and len(parsed) == 2
    write(private_cache.parent / "toy.txt", TEXT.replace("child", "youth").encode())
    assert related() == ["youth"]


def test_description_names_the_file_and_fingerprint_follows_its_content(toy, tmp_path):
    def builder(**changes):
        return SpaceBuilder(SpaceSettings(validity="off", **toy | changes))

    copy = write(tmp_path / "copy.txt", TEXT.encode())
    other = write(tmp_path / "other.txt", TEXT.replace("child", "youth").encode())
    assert builder().description == "sememe, lexicon toy.txt"
    assert builder(lexicon=str(copy)).fingerprint() == builder().fingerprint()
    assert builder(lexicon=str(other)).fingerprint() != builder().fingerprint()


def test_a_pickle_that_names_any_global_is_refused(tmp_path):
    path = archive(tmp_path / "resources.zip", pickle.dumps({"0": complex(1, 2)}))
    with pytest.raises(InputError, match="only plain data"):
        SememeLexicon(str(path)).related("film", "noun")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("empty.txt", b""),
        ("prose.txt", b"Not a lexicon.\n"),
        ("binary.txt", b"\xff\xfe\x00"),
        ("cut.txt.xz", lzma.compress(TEXT.encode())[:-20]),
        ("cut.zip", b"PK\x03\x04"),
        ("empty.zip", b"PK\x05\x06" + bytes(18)),
        ("HowNet_dict_complete", PICKLE[:-30]),
    ],
)
def test_an_unreadable_file_is_named_and_not_cached(tmp_path, private_cache, name, content):
    with pytest.raises(InputError, match=name):
        SememeLexicon(str(write(tmp_path / name, content))).related("film", "noun")
    assert not private_cache.exists()


def test_a_folder_without_a_lexicon_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match="holds neither"):
        SememeLexicon(str(tmp_path))


def test_a_full_size_file(shared_data):
    lexicon = SememeLexicon(str(shared_data / "hownet_standin.txt.xz"))
    assert "movie" in lexicon.related("film", "noun")
