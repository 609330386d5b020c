from core.documents.blocks import Cover, Figure, Flow, Heading, Highlight, Items, Paragraph, Strong, Table
from core.documents.html import to_html


def test_text_stays_text_in_every_kind_of_block():
    typed = '"><script>'
    blocks = [
        Heading(typed),
        Paragraph((typed, Strong(typed))),
        Items([typed]),
        Table(typed, [[typed], [typed]]),
        Figure(typed, b""),
        Flow(typed, [[typed]]),
        Cover(typed, typed, [(typed, typed)], [typed]),
    ]
    html = to_html(blocks)
    assert (html.count("<script"), html.count("&quot;&gt;&lt;script&gt;")) == (0, 16)


def test_headings_are_numbered_and_blanks_marked():
    blocks = [Heading("A"), Heading("B", 2), Paragraph(("a\nb", Highlight("c"))), Items(["d"], numbered=True, start=3)]
    assert to_html(blocks).splitlines() == [
        "<h2>1 A</h2>",
        "<h3>1.1 B</h3>",
        "<p>a<br>b<mark>c</mark></p>",
        '<ol start="3"><li>d</li></ol>',
    ]
