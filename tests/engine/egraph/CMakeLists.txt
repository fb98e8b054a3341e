hoist_link(hoist_test_egraph hoist::pack Boost::headers)
