"""Mutate small valid inputs and feed them to a parser. Anything but a result or a clear error is a finding.

python tests/fuzz/tables.py TARGET SECONDS
"""

import io
import logging
import random
import signal
import sys
import time
import traceback
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import fsclf
from fsclf.runtime import storage
from fsclf.steps.parsing import parse
from fsclf.tables.cells.periods import are_dates, order_periods
from fsclf.tables.loading import load

MODELS = Path(__file__).parent.parent / "fixtures" / "models"
GCT = b"#1.2\n2\t4\nName\tDescription\tS1\tS2\tS3\tS4\ng1\td\t1\t2\t3\t4\ng2\te\t5\t6.5\t7\t8\n"
LABELS = b"sample,class\nS1,a\nS2,b\nS3,a\nS4,b\n"


def typed_file(write):
    getattr(pd.DataFrame({"a": [1.5, 2, 5, 3], "label": list("xyxy")}), write)(file := io.BytesIO())
    return file.getvalue()


SEEDS = {
    "delimited": [
        b'Title\n\nid,a,b,kind,class\n1,1.5,"2,000.5",x,good\n2,NA,12%,"y ""z""",bad\n3,-1e3,,x,good\n',
        b'"";t;a;class;_fsclf:time=t&keep=a&na=9\n1;31.01.2018;1,5;x;\n2;2018Q2;2;y;\n',
        b"t\tp_id\ta\ty\t_fsclf:time=t&target=y&categorical=a\r\n2018\tp\t1\t0\t\r\n2019\tp\t2\t1\t\r\n2020\tq\t2\t1\t\r\n",
        b"a b c class\n1 2 x u\n3 4 y v\n",
        b"#a\tb\n#1\t1\nid\ta\tb\tclass\nx\t1.5\t20\t0\ny\t2\t30\t1\n\t\t\t\nz\t4\t70\t0\nw\t1\t5\t1\n"
        b"Total\t8.5\t125\t2\n\nPrinted on Monday\n",
    ],
    "formats": [
        GCT,
        b'!Series_title\t"t"\n!Sample_title\t"a"\t"b"\n!Sample_characteristics_ch1\t"class: x"\t"class: y"\n'
        b'!Sample_platform_id\t"G"\t"G"\n!series_matrix_table_begin\n'
        b'"ID_REF"\t"A"\t"B"\n1\t2\t3\n!series_matrix_table_end\n',
        b"@relation r\n@attribute a integer\n@attribute 'd' date\n@attribute class {x,y}\n"
        b"@data\n1,'2018',x\n{0 2,1 a,2 y}\n2\t'2019' x, {2} % a remark\n3,?,y\n",
        b"#1.3\n2\t4\t1\t1\nid\ts\ta\tb\tc\td\nclass\tna\tx\ty\tx\ty\ng\tG\t1\t2\t3\t4\ng\tH\t5\t1\t7\t2\n",
        b"^DATASET = G\n^SUBSET = s\n!subset_description = x\n!subset_sample_id = A,B\n!subset_type = class\n"
        b"^SUBSET = t\n!subset_description = y\n!subset_sample_id = C,D\n!subset_type = class\n"
        b"!dataset_table_begin\nID_REF\tIDENTIFIER\tA\tB\tC\tD\n1\tg\t1\t2\t4\t3\n!dataset_table_end\n",
        b"a\ty\tw\nc\td\tc\n\tclass\tweight\n1\tx\t1\n2\ty\t2\n5\tx\t1\n3\ty\t1\n",
    ],
    "genes": [
        b"# made\nGeneid\tChr\tLength\ta/S1.bam\tS2.bam\tS3\tS4\ng\tc1\t9\t1\t2\t3\t4\ng\tc2\t8\t5\t1\t7\t2\n"
        b"__no_feature\t\t\t9\t9\t9\t9\n",
        b"Description,Name,S1,call,S2,call,S3,call,S4,call\nd,g,1,P,2,A,4,P,3,P\ne,h,5,P,1,P,7,M,2,P\n",
    ],
    "cohorts": [
        b"t,a,class,_fsclf:follow_up=t&within=5\n1,1,1,\n2,3,1,\n3,2,0,\n7,5,0,\n9,4,1,\n,1,1,\n",
        b"b,g,h,library_size,class,_fsclf:batch=b&counts=yes\n"
        + b"".join(b"A,%d,%d,%d,%d,\n" % (at * at, 90 - at, 900 + 200 * (at % 2), at % 2) for at in range(8)),
    ],
    "dates": [
        b"30042016|1052016|201605",
        b"Dec-11|2010m1|1 Mar 2018 3:04 PM|2018-W05",
        b"16-04-30|03/04/19 10:00+01:00",
    ],
    "typed": [typed_file(write) for write in ("to_parquet", "to_feather", "to_stata", "to_excel")],
    "labels": [b"4 2 1\n# ill well\n0 1 1 0\n", b"id,status,site\nS1,a,x\nS2,b,x\nS3,a,y\nS9,b,y\n"],
    "predictions": [
        b"f,recipe,repeat,fold,row,actual,predicted,p_a,p_b,_fsclf:group_by=f\nx,m,1,1,1,a,a,0.6,0.4,\n"
        b"y,m,1,2,2,b,a,0.5,0.5,\nx,n,1,1,1,a,b,0.1,0.9,\ny,n,1,2,2,b,b,0,1,\n",
        b"id,actual,predicted\n1,a,b\n2,b,b\n3,c,c\n",
    ],
    "recipe": [
        b"fcbf:top=20:threshold=0.1+pca:variance=.5+stacking:meta=knn:calibrate=false:cost=3",
        b"gspca+bo-svm:target=1e-1",
    ],
    "model": [path.read_bytes() for path in sorted(MODELS.glob("*.joblib"))],
}
PIECES = [
    *(bytes([c]) for c in b"\n\r\t ,;\"'.-+:=&%{}#!?0919eE\0\xff"),
    b"NA",
    b"inf",
    b"1e999",
    b"_fsclf",
    b"class",
    "é²٣".encode(),
]


def feed(target, content, folder):
    if target == "recipe":
        parse(content.decode(errors="replace")).require_classifier()
    elif target == "model":
        storage.from_bytes(content, "model").describe()
    elif target == "predictions":
        fsclf.evaluate(io.BytesIO(content))
    elif target == "dates":
        cells = content.decode(errors="replace").split("|")
        are_dates(cells), order_periods(cells, "dates")
    elif target == "genes":
        (labels := Path(folder) / "labels").write_bytes(LABELS)
        load(fsclf.read(io.BytesIO(content), labels=labels))
    elif target == "labels":
        (labels := Path(folder) / "labels").write_bytes(content)
        load(fsclf.read(io.BytesIO(GCT), labels=labels))
    else:
        labelled = load(fsclf.read(io.BytesIO(content)))
        labelled.excerpt(labelled.data.columns.names, None, plain=False).write(io.BytesIO())


def mutated(content, rng):
    for _ in range(rng.choice([1, 1, 2, 3, 6])):
        start = rng.randrange(min(len(content), rng.choice([60, len(content)])) + 1)
        end, other = start + rng.choice([0, 0, 1, 1, 2, 8, 40]), rng.randrange(len(content) + 1)
        piece = rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES), content[other : other + rng.randrange(30)]])
        content = content[:start] + piece + content[end:]
    return content


def fuzz(target, seconds):
    logging.disable()
    warnings.simplefilter("error", RuntimeWarning)
    signal.signal(signal.SIGVTALRM, lambda *_: sys.exit("a hang"))
    rng, end, runs, findings = random.Random(), time.monotonic() + seconds, 0, set()
    with TemporaryDirectory() as folder, fsclf.workers(1):
        while time.monotonic() < end:
            content, runs = mutated(rng.choice(SEEDS[target]), rng), runs + 1
            signal.setitimer(signal.ITIMER_VIRTUAL, 10)
            try:
                feed(target, content, folder)
            except fsclf.FsclfError:
                pass
            except (Exception, SystemExit) as error:
                ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "fsclf" in frame.filename]
                if (place := f"{ours[-1].filename}:{ours[-1].lineno}") not in findings:
                    findings.add(place)
                    print(place, repr(error)[:200], content[:400], sep="\n    ", flush=True)
    print(f"{target}: {runs:,} inputs, {len(findings)} findings")
    return bool(findings)


if __name__ == "__main__":
    sys.exit(fuzz(sys.argv[1], float(sys.argv[2])))
