from concurrent.futures import ThreadPoolExecutor, wait

from er_pipeline.storage.lock import project_lock


def test_a_second_writer_waits_and_says_so(tmp_path, caplog):
    def second():
        with project_lock(tmp_path):
            return "got it"

    with ThreadPoolExecutor(1) as pool:
        with project_lock(tmp_path), project_lock(tmp_path):
            waiting = pool.submit(second)
            while "Waiting" not in caplog.text and not waiting.done():
                wait([waiting], timeout=0.01)
            assert not waiting.done()
        assert waiting.result() == "got it"
