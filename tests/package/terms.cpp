#include <iostream>

#include <hoist/term/parser.hpp>
#include <hoist/term/printer.hpp>

int main() { std::cout << hoist::term::parse("xs |> map(f)") << '\n'; }
