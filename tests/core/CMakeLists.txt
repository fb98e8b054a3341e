hoist_link(hoist_test_core Boost::headers range-v3::range-v3 Threads::Threads)
