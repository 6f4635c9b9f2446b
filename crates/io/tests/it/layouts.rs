//! Which rows and columns of a plain table are data.

use genefill_io::OutputFormat::{Same, Tsv};
use genefill_io::{ReadOptions, Table};

use crate::{GAP, matrix, read, text, try_read};

fn names(table: &Table) -> String {
    format!("{} / {}", table.feature_ids().join(" "), table.sample_names().join(" "))
}

#[test]
fn ids_and_names_are_kept_as_typed() {
    let table = read("id,a,a\nNA,1,2\n007,3,4\n1e5,5,6\n1-Mar,7,8\n007,9,\n");
    assert_eq!(names(&table), "NA 007 1e5 1-Mar 007 / a a");
}

#[test]
fn annotations_may_stand_anywhere() {
    let table =
        read("probe,symbol,Start,a,remark,b,Entrez ID,kind\np1,TP53,100,1,,2,7157,x\np2,MYC,250,3,odd,,4609,y\n");
    assert_eq!(table.matrix(), &matrix(&[[1.0, 2.0], [3.0, GAP]]));
    assert_eq!(table.description().annotation_columns, ["symbol", "Start", "remark", "Entrez ID", "kind"]);
    assert_eq!(table.description().numeric_annotations, ["Start", "Entrez ID"]);
}

#[test]
fn headers_and_ids_are_found_or_found_missing() {
    let cases = [
        ("t,0,7\ng1,1.5,2\ng2,3.5,\n", "g1 g2 / 0 7"),
        ("hours,0,0,4,4\ng1,1.5,2,3,4\n", "g1 / 0 0 4 4"),
        (",0,1\n0,1,2\n1,3,\n", "0 1 / 0 1"),
        ("g1,1.5,NA\ng2,3,4\n", "g1 g2 / column 2 column 3"),
        ("1.5,NA\n3,4\n0.5,1\n", "1 2 3 / column 1 column 2"),
        ("s1,s2\n5,2\n3,NA\n", "1 2 / s1 s2"),
        ("b,a,gene\n1.5,2,g1\n3,,g2\n", "g1 g2 / b a"),
        ("mz,a,b\n70.03,1,2\n65.5,3,\n", "70.03 65.5 / a b"),
        ("\"\",gene,a,b\n1,g1,1,2\n2,g2,3,\n", "g1 g2 / a b"),
        ("id,a,b,c\ng1,1,,\ng2,3,4,5\n", "g1 g2 / a b c"),
        ("id,a,b\ng1,NA,1\ng2,NA,2\n", "g1 g2 / a b"),
        ("id,a\ng1,1\ng2,\ng3,2\n", "g1 g2 g3 / a"),
        ("id,a,Detection Pval,b,Detection.Pval.1\ng1,1,0.01,2,0\n", "g1 / a b"),
        ("Details,Values,\nid,a,b\ng1,1,2\ng2,3,\n", "g1 g2 / a b"),
        ("id,a,b\n,mg,mg\nBatch,1,2\ng1,1,2\ng2,3,\nTotal,4,2\n", "g1 g2 / a b"),
    ];
    for (file, expected) in cases {
        assert_eq!(names(&read(file)), expected, "{file:?}");
    }
}

#[test]
fn columns_are_chosen_by_name_position_range_or_pattern() {
    let file = "id,n,M1,M2,M10,\"x,y\",end\ng,1,2,3,4,5,6\n";
    let cases = [
        ("M2,n", "n M2"),
        ("3-4", "M1 M2"),
        ("6-", "x,y end"),
        ("M2:M10,2", "n M2 M10"),
        ("M?", "M1 M2"),
        (r"^M\d{2,3}$", "M10"),
        ("x,y", "x,y"),
    ];
    for (list, expected) in cases {
        let table = try_read(file, &ReadOptions { columns: vec![list.into()], ..ReadOptions::default() }).unwrap();
        assert_eq!(table.sample_names().join(" "), expected, "{list}");
    }
}

#[test]
fn samples_in_rows_are_turned_and_turned_back() {
    let options = ReadOptions { samples_in_rows: true, ..ReadOptions::default() };
    let table = try_read("sample,Batch,m1,m2,m3\ns1,1,1,,\ns2,2,,5,6\n", &options).unwrap();
    assert_eq!(names(&table), "m1 m2 m3 / s1 s2");
    assert_eq!(table.matrix(), &matrix(&[[1.0, GAP], [GAP, 5.0], [GAP, 6.0]]));
    let fill = || table.fill(&[40.0, 20.0, GAP]).unwrap();
    assert_eq!(text(&fill(), Same), "sample,Batch,m1,m2,m3\ns1,1,1,20,\ns2,2,40,5,6\n");
    assert_eq!(text(&fill().mask(), Same), "sample,m1,m2,m3\ns1,0,1,0\ns2,1,0,0\n");
    assert_eq!(text(&fill().deviations().without(&[0], &[]), Tsv), "sample\tm2\tm3\ns1\t20\tNA\ns2\t0\t0\n");
}

#[test]
fn features_are_added_as_gaps_beside_the_annotations() {
    let table =
        read("id;note;x;y\nb;kinase;1,50;NA\na;;2;3\n").with_features(&["007".into()], &Default::default()).unwrap();
    assert_eq!(table.feature_ids(), ["b", "a", "007"]);
    assert_eq!(table.matrix(), &matrix(&[[1.5, GAP], [2.0, 3.0], [GAP, GAP]]));
    assert_eq!(table.description().annotation_columns, ["note"]);
}
