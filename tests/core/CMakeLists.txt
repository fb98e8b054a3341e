hoist_link(hoist_test_core Threads::Threads)
