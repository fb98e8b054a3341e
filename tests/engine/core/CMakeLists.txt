hoist_link(hoist_test_core Boost::headers range-v3::range-v3 Threads::Threads)
# The layer is all headers, so this is where it meets the optimiser.
target_compile_options(hoist_test_core PRIVATE $<$<CONFIG:Release>:-O1>)
