"""The build refuses an edge between folders that must not know each other."""

import subprocess
import tempfile
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(layers NONE)
set(PROJECT_SOURCE_DIR %s)
include(${PROJECT_SOURCE_DIR}/cmake/layers.cmake)
add_library(cluster INTERFACE)
set_target_properties(cluster PROPERTIES LAYER core)
folder(net io/net USES cluster)
"""


class Layers(unittest.TestCase):
    def cmake(self, name, text, *arguments):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, name).write_text(text)
            done = subprocess.run(["cmake", *arguments], cwd=folder, capture_output=True, text=True)
        return done.returncode, " ".join(done.stderr.split())

    def test_a_target_cannot_use_one_of_a_layer_that_it_must_not_know(self):
        code, errors = self.cmake("CMakeLists.txt", PROJECT % CHECKOUT, ".")
        self.assertNotEqual(code, 0)
        self.assertIn("nothing in io/ may know core/", errors)

    def test_a_file_cannot_include_a_header_of_a_folder_that_its_own_does_not_use(self):
        script = CHECKOUT / "cmake/check_includes.cmake"
        check = ["-DVISIBLE=base/.*|io/net/.*", "-DFILES=a.cpp", "-P", script]
        self.assertEqual(self.cmake("a.cpp", '#include "base/text.h"\n', *check)[0], 0)
        code, errors = self.cmake("a.cpp", '#include "core/node/runner.h"\n', *check)
        self.assertNotEqual(code, 0)
        self.assertIn("core/node/runner.h", errors)
