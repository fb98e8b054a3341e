hoist_link(hoist_test_pack Boost::headers)
