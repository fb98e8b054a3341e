hoist_link(hoist_test_linalg hoist::array hoist::lower hoist::builtin)
