package android.os;

import android.util.Log;
import patchproof.Api;
import patchproof.guest.Channel;

/** Process numbers are the guest's, not those of the machine that runs the VM. */
public class Process {
    public static final int SIGNAL_KILL = 9;

    public static final int myPid() {
        return Channel.pid;
    }

    public static final int myTid() {
        return Channel.tid();
    }

    public static final int myUid() {
        return Channel.uid;
    }

    public static final void killProcess(int pid) {
        sendSignal(pid, SIGNAL_KILL);
    }

    @Api(from = 23)
    public static final boolean is64Bit() {
        return Channel.abi.contains("64");
    }

    /** The guest has no scheduler to tell. */
    public static final void setThreadPriority(int priority) {}

    public static final void sendSignal(int pid, int signal) {
        Log.i("Process", "Sending signal. PID: " + pid + " SIG: " + signal);
        if (pid == Channel.pid && signal == SIGNAL_KILL) {
            Runtime.getRuntime().halt(128 + SIGNAL_KILL);
        }
        Channel.ask("@signal", pid, signal);
    }
}
