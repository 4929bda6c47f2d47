import gzip
import io

import pytest

import fsclf
from made_up import dataset, planted, table

LABELS = "sample,class\nS-1,ill\nS-2,well\nS-3,ill\nS-4,well\n"
SAMPLES = "S-1 S-2 S-3 S-4"
MATRICES = {
    "htseq": f"gene {SAMPLES}\nA 1 2 3 4\nB 5 6 7 8\n__no_feature 90 91 92 93\n__ambiguous 9 9 9 9\n",
    "featureCounts": "#_Program:featureCounts\nGeneid Chr Start End Strand Length "
    "a/S-1.bam a/S-2.sorted.bam S-3Aligned.out.bam S-4/out.bam\nA 1 10 20 + 11 1 2 3 4\nB 2 30 50 - 21 5 6 7 8\n",
    "STAR": f"gene_id gene_name gene_type {SAMPLES}\nN_unmapped   9 9 9 9\nA a coding 1 2 3 4\nB b lnc 5 6 7 8\n",
    "cBioPortal": f"Hugo_Symbol Entrez_Gene_Id {SAMPLES}\nA 7157 1 2 3 4\nB 4609 5 6 7 8\n",
    "calls": "Description Accession S-1 call S-2 call S-3 call S-4 call\nx A 1 P 2 P 3 A 4 P\ny B 5 P 6 M 7 P 8 P\n",
    "detection": "probe S-1 p S-2 p S-3 p S-4 p\nA 1 0.1 2 0 3 0 4 0\nB 5 0 6 0 7 0.5 8 0\n",
    "R's dots": "S.1 S.2 S.3 S.4\nA 1 2 3 4\nB 5 6 7 8\n",
    "another case": "gene s-1 s-2 s-3 s-4\nA 1 2 3 4\nB 5 6 7 8\n",
    "notes at the end": f"gene {SAMPLES} pathway\nA 1 2 3 4 wnt\nB 5 6 7 8 myc\n",
}


def tabbed(text):
    return text.replace(" ", "\t")


def columns(read):
    return {name: cells.to_pylist() for name, cells in read.text(read.names[1:]).items()}


@pytest.mark.parametrize("transpose", [False, True])
@pytest.mark.parametrize("matrix", MATRICES.values(), ids=MATRICES)
def test_only_samples_and_genes_are_taken_from_a_matrix(tmp_path, matrix, transpose):
    (labels := tmp_path / "labels.csv").write_text(LABELS)
    read = table(tabbed(matrix), labels=labels, transpose=transpose)
    assert columns(read) == {"A": list("1234"), "B": list("5678"), "class": ["ill", "well"] * 2}


@pytest.mark.parametrize(
    "text",
    [
        "A1BG 1\nTP53 5\n__no_feature 90\n",
        "N_unmapped 7 7 7\nN_noFeature 3 4 5\nA1BG 1 0 1\nTP53 5 2 3\n",
        "Name Length EffectiveLength TPM NumReads\nA1BG 900 700 0.5 1\nTP53 800 600 2.5 5\n",
    ],
)
def test_one_patients_file_is_one_row(text):
    assert columns(table(tabbed(text), transpose=True)) == {"A1BG": ["1"], "TP53": ["5"]}


def test_samples_of_one_patient_take_the_patients_label_and_stay_together(tmp_path):
    (labels := tmp_path / "labels.csv").write_text("patient,class\nTCGA-A1,ill\nTCGA-A11,well\n")
    read = table("gene,TCGA-A1-01,TCGA-A1-06,TCGA-A11-01\nA,1,2,3\nB,1,2,3\n", labels=labels)
    assert (columns(read)["class"], read.roles.identifiers) == (["ill", "ill", "well"], ("patient",))


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("ENSG00000141510.16", "ENSG00000141510.18"),
        ("ENSG00000141510", "ENSG00000141510.18"),
        ("HLA-A", "HLA.A"),
        ("1007_s_at", "X1007_s_at"),
        ("CD4+", None),
        ("ENSG00000000002.1", None),
    ],
)
def test_a_respelt_gene_is_found_where_only_one_fits(wanted, found):
    header = "ENSG00000141510.18,HLA.A,X1007_s_at,CD4-,ENSG00000000002.2,ENSG00000000002.3\n"
    assert table(header + "1,2,3,4,5,6\n").find(wanted) == found


GCT = tabbed("#1.2\n2 4\nName Description a b c d\nA x 1 2 3 4\nB y 5 6 7 8\n")


def test_a_cls_file_that_gsea_and_genepattern_read_oppositely_is_refused(tmp_path):
    (labels := tmp_path / "a.cls").write_text("4 2 1\n# ill well\n1 1 0 0\n")
    with pytest.raises(fsclf.DataError, match=r"GSEA.*GenePattern.*line 3"):
        table(GCT, labels=labels)
    for marks in ("0 0 1 1", "ill ill well well"):
        labels.write_text(f"4 2 1\n# ill well\n{marks}\n")
        assert columns(table(GCT, labels=labels))["class"] == ["ill", "ill", "well", "well"]


def test_gct_13_has_rows_about_its_samples():
    read = table(tabbed("#1.3\n2 2 2 1\nid symbol taxon a b\nclass na na ill well\nA x 9606 1 2\nB y 9606 5 6\n"))
    assert columns(read) == {"A": ["1", "2"], "B": ["5", "6"], "class": ["ill", "well"]}


def test_every_line_about_geos_samples_can_be_the_label():
    lines = [
        "!Series_title t",
        "!Sample_source_name_ch1 skin skin lung",
        "!Sample_contact_city Oslo Oslo Oslo",
        "!Sample_characteristics_ch1 clinical:ill clinical:well clinical:ill",
        "!Sample_characteristics_ch1 clinical:male clinical:male clinical:female",
        "!Sample_characteristics_ch2 clinical:pool clinical:pool clinical:pool",
        "!series_matrix_table_begin\nID_REF GSM1 GSM2 GSM3\nA 1 2 3\n!series_matrix_table_end",
    ]
    firsts = {name: cells[0] for name, cells in columns(table(tabbed("\n".join(lines)))).items()}
    assert firsts == {
        "A": "1",
        "source_name_ch1": "skin",
        "clinical": "ill",
        "clinical#2": "male",
        "clinical_ch2": "pool",
    }


def test_a_gds_has_a_column_for_each_type_of_subset():
    subset = "^SUBSET = s\n!subset_description = {}\n!subset_sample_id = {}\n!subset_type = disease state\n"
    matrix = tabbed("!dataset_table_begin\nID_REF IDENTIFIER GSM1 GSM2 GI\nA TP53 1 2 77\n!dataset_table_end\n")
    read = table("^DATASET = GDS1\n" + subset.format("ill", "GSM2") + subset.format("well", "GSM1") + matrix)
    assert (columns(read), read.descriptions) == ({"A": ["1", "2"], "disease state": ["well", "ill"]}, {"A": "TP53"})


def test_only_reads_a_packed_table_and_not_the_bytes_of_its_file(tmp_path):
    with gzip.GzipFile("\nx2\n", "wb", fileobj=(packed := io.BytesIO())) as file:  # the name is stored as it is
        file.write(b"x0,x1\n1,2\n")
    (other := tmp_path / "other.csv.gz").write_bytes(packed.getvalue())
    assert dataset(planted(), only=other).columns.names == ("x0", "x1")
