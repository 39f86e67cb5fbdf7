package patchproof.guest;

import android.app.ActivityThread;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/**
 * The process's link to the guest, in place of binder and the log device: lines on standard
 * output and standard input.
 *
 * <p>It has no static initialiser, because dex2oat would run one while it builds the boot image.
 */
public final class Channel implements Runnable {
    public static final int LOLLIPOP = 21, NOUGAT = 24, OREO = 26, PIE = 28;

    /** What the guest said about the device and this process. */
    public static String release, fingerprint, abi;
    public static int api, pid, uid;

    private static Channel instance;

    private final OutputStream out = new FileOutputStream(FileDescriptor.out);
    private final Thread mainThread = Thread.currentThread();
    private final Object asking = new Object();
    private LineReader in;
    private boolean listening;
    private Fields reply;

    private Channel() {}

    /** Reads the leading arguments of the process. */
    public static void open(Fields arguments) {
        api = arguments.nextInt();
        release = arguments.next();
        fingerprint = arguments.next();
        abi = arguments.next();
        pid = arguments.nextInt();
        uid = arguments.nextInt();
        instance = new Channel();
    }

    /** The calling thread's number in the log. */
    public static int tid() {
        Thread thread = Thread.currentThread();
        return thread == instance.mainThread ? pid : pid + (int) thread.getId();
    }

    /** Sends a message that has no reply. */
    public static void send(Object... fields) {
        byte[] line = Fields.line(fields);
        try {
            synchronized (instance.out) {
                instance.out.write(line);
            }
        } catch (IOException guestIsGone) {
            Runtime.getRuntime().halt(0);
        }
    }

    /** Sends a request and waits for its reply. */
    public static Fields ask(Object... fields) {
        synchronized (instance.asking) {
            send(fields);
            return instance.awaitReply();
        }
    }

    /** Delivers a message to another process of the app, or to this one. Returns false if pid has died. */
    public static boolean sendToProcess(int pid, Object... message) {
        listen();
        Object[] request = new Object[2 + message.length];
        request[0] = "@forward";
        request[1] = pid;
        System.arraycopy(message, 0, request, 2, message.length);
        return ask(request).hasNext();
    }

    /** Reports behavior of Android that the stub framework does not implement. It never returns. */
    public static Error exitWithMissingApi(String name) {
        if (instance == null) { // a program that dalvikvm started
            System.err.println("patchproof.lacks: " + name);
        } else {
            send("@missing", name);
        }
        Runtime.getRuntime().halt(1);
        return new AssertionError(name);
    }

    /** Starts the thread that reads deliveries. A process that ends in its first delivery needs none. */
    public static void listen() {
        synchronized (instance.asking) {
            if (instance.listening) {
                return;
            }
            instance.listening = true;
        }
        Thread reader = new Thread(instance, "Binder_1");
        reader.setDaemon(true);
        reader.start();
    }

    @Override
    public void run() {
        while (true) {
            receive();
        }
    }

    private synchronized Fields awaitReply() {
        boolean interrupted = false;
        while (reply == null) {
            if (!listening) {
                receive();
                continue;
            }
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        Fields taken = reply;
        reply = null;
        return taken;
    }

    private void receive() {
        if (in == null) {
            in = new LineReader(new FileInputStream(FileDescriptor.in));
        }
        Fields message;
        try {
            message = in.readFields();
        } catch (IOException guestIsGone) {
            message = null;
        }
        if (message == null) {
            Runtime.getRuntime().halt(0);
        }
        String verb = message.next();
        if (!verb.equals("reply")) {
            ActivityThread.currentActivityThread().schedule(verb, message);
            return;
        }
        synchronized (this) {
            reply = message;
            notifyAll();
        }
    }
}
