import openpyxl
import pytest

from blocknorm.tables import read_table


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as CSV, or sheets of rows as a workbook, and read it back.

    `edit` may change the workbook's last sheet before it is saved.
    """

    def save_and_read(content, response="score", task="site", edit=None, **options):
        path = tmp_path / ("table.xlsx" if isinstance(content, dict) else "table.csv")
        if isinstance(content, dict):
            book = openpyxl.Workbook()
            for name, rows in content.items():
                sheet = book.create_sheet(name)
                for row in rows:
                    sheet.append(row)
            if edit:
                edit(sheet)
            book.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, response, task, **options)

    return save_and_read
