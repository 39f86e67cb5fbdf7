package patchproof.loader;

import android.content.Context;
import android.content.Intent;
import android.os.SystemClock;
import java.io.File;
import java.io.IOException;

/** The single job of the :patch process, as the app's processes see it through files. */
final class Job {
    static final String SOURCE = "source";
    static final String REPAIR = "repair";

    private static final int START_TIMEOUT_MILLIS = 60000;
    private static final int MAX_POLL_MILLIS = 100;

    private final Context context;
    /** Contains the pid of the process that asked for the work, and then of the one that does it. */
    private final File owner;
    /** Contains the reason for a failure, or nothing. */
    private final File result;
    private long requestTimeMillis;

    Job(Context context) {
        this.context = context;
        File root = new Store(context).root;
        owner = new File(root, "job");
        result = new File(root, "result");
    }

    /** Asks for a patch to be installed. A repair is of the current one, and compiles it fully. */
    void start(File source, boolean repair) throws IOException {
        claim();
        result.delete();
        requestTimeMillis = SystemClock.elapsedRealtime();
        Intent intent = new Intent(context, PatchService.class);
        context.startService(intent.putExtra(SOURCE, source.getPath()).putExtra(REPAIR, repair));
    }

    void claim() throws IOException {
        Streams.write(owner, Processes.getOwnPid());
    }

    void finish(String failure) throws IOException {
        try {
            Streams.write(result, failure);
        } finally {
            owner.delete();
        }
    }

    boolean isRunning() {
        String pid = Streams.readText(owner);
        if (pid == null) {
            return false;
        } else if (pid.equals(Processes.getOwnPid())) {
            return requestTimeMillis != 0 && SystemClock.elapsedRealtime() - requestTimeMillis < START_TIMEOUT_MILLIS;
        }
        return Processes.listPids(context).contains(pid);
    }

    /** Waits for the end, and reiterations the reason for a failure or an empty string. */
    String await() {
        // Asking for the running processes costs a call to the system, so most iterations only look at the file.
        for (int i = 0; i % 16 == 0 ? isRunning() : owner.exists(); i++) {
            SystemClock.sleep(Math.min(1 + i / 16, MAX_POLL_MILLIS));
        }
        String failure = Streams.readText(result);
        return failure == null ? "the :patch process ended without a result" : failure;
    }
}
