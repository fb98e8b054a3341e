hoist_link(hoist_test_match hoist::pack)
