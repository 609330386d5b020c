import re

from core.locale import extract
from core.text import Text


def first(value):
    return value if isinstance(value, str) else value[0]


def test_every_sentence_has_a_translation_with_the_same_values():
    catalogue = extract.translations()
    for sentence in filter(lambda message: message.id, extract.sentences()):
        entry = catalogue.get(sentence.id, sentence.context)
        assert entry, f"run `make messages` and translate: {sentence.id}"
        assert first(entry.string), f"translate: {sentence.id}"
        english, chinese = (set(re.findall(r"%\(\w+\)\w|%%", first(text))) for text in (entry.id, entry.string))
        assert english == chinese, sentence.id


def test_a_stored_sentence_is_read_in_either_language_and_its_values_are_left_alone():
    text = Text("The username “%(name)s” is taken.", name=Text.verbatim("Viewer %s"))
    stored = Text.from_json(text.to_json())
    assert stored.render("en") == "The username “Viewer %s” is taken."
    assert stored.render("zh-hans") == "用户名“Viewer %s”已被使用。"
