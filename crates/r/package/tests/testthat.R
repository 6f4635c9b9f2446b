testthat::test_check("genefill")
