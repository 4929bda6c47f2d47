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

import fsclf
from fsclf.runtime import storage
from fsclf.steps.parsing import parse
from fsclf.tables.loading import load

MODELS = Path(__file__).parent.parent / "fixtures" / "models"
GCT = b"#1.2\n2\t4\nName\tDescription\tS1\tS2\tS3\tS4\ng1\td\t1\t2\t3\t4\ng2\te\t5\t6.5\t7\t8\n"
SEEDS = {
    "delimited": [
        b'Title\n\nid,a,b,kind,class\n1,1.5,"2,000.5",x,good\n2,NA,12%,"y ""z""",bad\n3,-1e3,,x,good\n',
        b'"";t;a;class;_fsclf:time=t&keep=a&na=9\n1;31.01.2018;1,5;x;\n2;2018Q2;2;y;\n',
        b"t\tp_id\ta\ty\t_fsclf:time=t&target=y&categorical=a\r\n2018\tp\t1\t0\t\r\n2019\tp\t2\t1\t\r\n2020\tq\t2\t1\t\r\n",
        b"a b c class\n1 2 x u\n3 4 y v\n",
    ],
    "formats": [
        GCT,
        b'!Series_title\t"t"\n!Sample_title\t"a"\t"b"\n!Sample_characteristics_ch1\t"class: x"\t"class: y"\n'
        b'!Sample_platform_id\t"G"\t"G"\n!series_matrix_table_begin\n'
        b'"ID_REF"\t"A"\t"B"\n1\t2\t3\n!series_matrix_table_end\n',
        b"@relation r\n@attribute a integer\n@attribute 'd' date\n@attribute class {x,y}\n"
        b"@data\n1,'2018',x\n{0 2,1 a,2 y}\n",
    ],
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
