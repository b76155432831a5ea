#include "built_in.hpp"

int main(int argc, char** argv) { return furrow::run_program(argc, argv, furrow::jobs::built_in()); }
