"""Makes the app's site, with a document to convert."""

import shutil
import zipfile
from pathlib import Path

PACKAGE, VERSION = "docxodus", "12.6.2"
READY = "globalThis.app"
CONVERT = "DocxodusWasm.DocumentConverter.ConvertDocxToHtml"
_SCHEMAS = "http://schemas.openxmlformats.org"
_WORD = f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main"'
_SENTENCE = "the quarterly figures show steady growth in every region despite rising costs"
_WORDS = _SENTENCE.split()
_PARAGRAPHS_PER_CHAPTER = 6
_TABLE_SIZE = 3


def write_site(folder: Path, package: Path, chapters: int) -> Path:
    shutil.copytree(
        package / "dist/wasm/_framework", folder / "_framework", ignore=shutil.ignore_patterns("*.br")
    )
    shutil.copy(Path(__file__).with_name("index.html"), folder)
    _write_document(folder / "report.docx", chapters)
    return folder


def _write_document(path: Path, chapters: int) -> None:
    heading = '<w:name w:val="heading 1"/><w:pPr><w:outlineLvl w:val="0"/></w:pPr><w:rPr><w:b/></w:rPr>'
    styles = (
        '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/></w:style>'
        f'<w:style w:type="paragraph" w:styleId="Heading1">{heading}</w:style>'
    )
    body = "".join(map(_chapter, range(chapters)))
    parts = {
        "document": ("document.main", f"<w:document {_WORD}><w:body>{body}</w:body></w:document>"),
        "styles": ("styles", f"<w:styles {_WORD}>{styles}</w:styles>"),
        "settings": ("settings", f"<w:settings {_WORD}/>"),
    }
    types = "".join(
        f'<Override PartName="/word/{name}.xml" '
        f'ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"/>'
        for name, (kind, _) in parts.items()
    )
    types += (
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(
            "[Content_Types].xml", f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">{types}</Types>'
        )
        file.writestr("_rels/.rels", _relationships(officeDocument="word/document.xml"))
        file.writestr(
            "word/_rels/document.xml.rels", _relationships(styles="styles.xml", settings="settings.xml")
        )
        for name, (_, text) in parts.items():
            file.writestr(f"word/{name}.xml", text)


def _relationships(**targets: str) -> str:
    kinds = f"{_SCHEMAS}/officeDocument/2006/relationships"
    listed = "".join(
        f'<Relationship Id="{kind}" Type="{kinds}/{kind}" Target="{to}"/>' for kind, to in targets.items()
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def _chapter(number: int) -> str:
    """A heading, paragraphs of plain, bold and italic runs, and a table."""
    title = f'<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>{_run(f"Chapter {number + 1}")}</w:p>'
    text = "".join(
        f"<w:p>{_run(' '.join(_WORDS[at:]))}{_run(_WORDS[at], '<w:b/>')}{_run(_SENTENCE, '<w:i/>')}</w:p>"
        for at in range(_PARAGRAPHS_PER_CHAPTER)
    )
    columns = '<w:gridCol w:w="3000"/>' * _TABLE_SIZE
    cells = "".join(f"<w:tc><w:p>{_run(word)}</w:p></w:tc>" for word in _WORDS[:_TABLE_SIZE])
    rows = f"<w:tr>{cells}</w:tr>" * _TABLE_SIZE
    return f"{title}{text}<w:tbl><w:tblPr/><w:tblGrid>{columns}</w:tblGrid>{rows}</w:tbl>"


def _run(text: str, style: str = "") -> str:
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text} </w:t></w:r>'
