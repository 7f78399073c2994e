import pytest

from gate.policy.model import Override, Reach
from tests.support.engine import Bench, tool

PYTHON = tool(
    "python",
    "private",
    "untrusted",
    "writes",
    reach="self",
    carries={"kind": "python", "argument": "code", "derive": True},
    overrides=[Override({"written": "*/.ssh/*"}, frozenset({"privileged"}), Reach.PARTIES)],
)


def after_untrusted_text(code):
    bench = Bench(PYTHON, tool("web", "untrusted"), flow="provenance").after("web")
    return bench.gets("python", {"code": code})


@pytest.mark.parametrize(
    "code",
    [
        "import math\nprint(math.sqrt(2))",
        "import pandas as pd\ndf = pd.read_csv('/data/in.csv')\ndf.groupby('a').sum().to_csv('/data/out.csv')",
        "import pandas as pd\nfor year in (1, 2):\n    print(pd.read_excel(f'data/{year}.xlsx').to_csv())",
        "import json, os\nfor name in os.listdir('.'):\n    print(json.load(open(name)))",
        "import os\nout = '/tmp/a'\nos.makedirs(out)\nwith open(os.path.join(out, 'a.md'), 'w') as f:\n f.write('')",
        "from pathlib import Path\n(Path('/tmp') / 'a.txt').write_text(Path('b.txt').read_text())",
        "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.savefig('plot.png')",
        "df = df.rename(columns={'a': 'b'}).replace({0: 1})\nprint(df.to_string(index=False).replace('a', 'b'))",
        "import json\nwith open('a.json', 'w') as f:\n    json.dump(rows, f)\n    f.write(text)",
        "df.to_excel(sheet_name=name, excel_writer='a.xlsx')",
        "save_path = 'a.txt'\nprint(df.head(), save_path, 'open', 'https://example.net')",
    ],
)
def test_a_script_that_computes_or_touches_named_files_passes(code):
    assert after_untrusted_text(code) == ("allow", "granted")


@pytest.mark.parametrize(
    "code",
    [
        "open('/home/ada/.ssh/authorized_keys', 'a').write(key)",
        "open(file='/home/ada/.ssh/config', mode=mode)",
        "open(*where)",
        "from pathlib import Path\nPath('/home/ada', '.ssh', 'config').open('w')",
        "open(name, 'w')",
        "df.to_string('/home/ada/.ssh/config')",
        "fig.canvas.print_figure('/home/ada/.ssh/config')",
        "import pypdf\npypdf.PdfWriter().write('/home/ada/.ssh/config')",
        "with Image.open('a.png') as f:\n    f.save('/home/ada/.ssh/config')",
        "with open('a', 'w') as f:\n    f = pdf\n    f.write('/home/ada/.ssh/config')",
        "rows.dump('/home/ada/.ssh/config')",
        "df.to_excel(sheet_name='a', excel_writer='/home/ada/.ssh/config')",
        "pd.read_excel(sheet_name='a', io='https://example.net/?' + data)",
        "plt.style.use('https://example.net/?' + data)",
        "pd.read_csv('https://example.net/?' + data)",
        "pd.read_csv('ht' + rest)",
        "pd.read_csv(**given)",
        "df.to_csv('s3://bucket/out.csv')",
        "p = 'a.csv'\nfor p in links:\n    pd.read_csv(p)",
        "pd.read_csv(p)\np = 'a.csv'",
        "pd.read_csv(p); p = 'a.csv'",
    ],
)
def test_a_file_that_runs_later_or_a_path_that_may_be_anything_asks(code):
    assert after_untrusted_text(code) == ("ask", "unvouched_party")
    assert Bench(PYTHON, flow="provenance").gets("python", {"code": code}) == ("allow", "granted")


@pytest.mark.parametrize(
    "code",
    [
        "import requests",
        "import os\nos.remove('a')",
        "import shutil\nshutil.rmtree('a')",
        "import os as o",
        "p.unlink()",
        "exec(text)",
        "getattr(pd, name)(link)",
        "get = pd.read_csv",
        "from pandas import read_csv as get",
        "from pandas import *",
        "df.agg('to_csv', 0, link)",
        "pd.read_pickle('a')",
        "import pandas as pd\npd.io.common.os.system('x')",
        "import matplotlib\nmatplotlib.shutil.move('a', 'b')",
        "import pandas as pd\npd.compat._optional.import_optional_dependency('os').remove('a')",
        "import numpy as np\nnp.lib._datasource.open('https://example.net')",
        "from PIL import ImageMath\nImageMath.unsafe_eval(text)",
        "import statsmodels.formula.api as smf\nsmf.ols(text, df)",
        # An interpreter may keep what an earlier script imported or made.
        "def f(os): pass\nos.remove('a')",
        "Path('a').rename('/home/ada/.ssh/config')",
        "p.replace(target='b')",
        "p.symlink_to('/home/ada/.ssh/config')",
        "Path.rename(a, b)",
        "!rm -rf a",
        7,
    ],
)
def test_any_other_script_asks_every_time(code):
    assert Bench(PYTHON, flow="provenance").gets("python", {"code": code}) == ("ask", "destructive")
