// java CheckFarm.java SEED X Z STAND_X STAND_Z ...: prints each farm's slime chunks and blocks, by Java's own Random.
import java.util.Random;

public class CheckFarm {
  static boolean isSlime(long seed, int x, int z) {
    long sum = seed + (long) (x * x * 4987142) + (long) (x * 5947611) + (long) (z * z) * 4392871L + (long) (z * 389711);
    return new Random(sum ^ 987234911L).nextInt(10) == 0;
  }

  /** The slime chunks, or blocks of them, farther than `near` from x, z and no farther than `far`. */
  static int count(long seed, String x, String z, int near, int far, int shift) {
    int count = 0;
    for (int dx = -far; dx <= far; dx++) {
      for (int dz = -far; dz <= far; dz++) {
        int square = dx * dx + dz * dz;
        if (square <= near * near || square > far * far) continue;
        if (isSlime(seed, (Integer.parseInt(x) + dx) >> shift, (Integer.parseInt(z) + dz) >> shift)) count++;
      }
    }
    return count;
  }

  public static void main(String[] words) {
    for (int at = 0; at < words.length; at += 5) {
      long seed = Long.parseLong(words[at]);
      int chunks = count(seed, words[at + 1], words[at + 2], 1, 8, 0);
      System.out.println(chunks + " " + count(seed, words[at + 3], words[at + 4], 24, 128, 4));
    }
  }
}
